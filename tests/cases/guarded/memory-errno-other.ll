; *p points to a heap int that is not errno: tgt writes memory that its memory(...) forbids (with k = 1311768490282839793)
@g = global ptr null
declare void @h(ptr)

define void @src(ptr %p, i64 noundef %k) memory(readwrite, errnomem: none) {
e:
%j1 = mul i64 %k, -7046029254386353131
%j2 = lshr i64 %j1, 29
%j3 = xor i64 %j1, %j2
%j4 = mul i64 %j3, %k
%hg = icmp eq i64 %j4, -3222944039192359226
call void @llvm.assume(i1 %hg)
%q = load ptr, ptr %p
store i32 1, ptr %q
ret void
}
define void @tgt(ptr %p, i64 noundef %k) memory(argmem: readwrite) {
e:
%z = add i8 1, 1
%q = load ptr, ptr %p
store i32 1, ptr %q
ret void
}
