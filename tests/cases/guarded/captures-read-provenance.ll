; any p, and a caller that then reads through @g: src allows that, tgt does not (with k = 1311768490282839793)
@g = global ptr null
declare void @h(ptr)

define void @src(ptr captures(address, read_provenance, ret: address, provenance) %p, i64 noundef %k)  {
e:
%j1 = mul i64 %k, -7046029254386353131
%j2 = lshr i64 %j1, 29
%j3 = xor i64 %j1, %j2
%j4 = mul i64 %j3, %k
%hg = icmp eq i64 %j4, -3222944039192359226
call void @llvm.assume(i1 %hg)
store ptr %p, ptr @g
ret void
}
define void @tgt(ptr captures(address, ret: address, provenance) %p, i64 noundef %k)  {
e:
%z = add i8 1, 1
store ptr %p, ptr @g
ret void
}
