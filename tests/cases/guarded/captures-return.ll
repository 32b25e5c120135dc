; any p, and a caller that loads through the result: src allows that, tgt does not (with k = 1311768490282839793)
@g = global ptr null
declare void @h(ptr)

define ptr @src(ptr captures(ret: provenance) %p, i64 noundef %k)  {
e:
%j1 = mul i64 %k, -7046029254386353131
%j2 = lshr i64 %j1, 29
%j3 = xor i64 %j1, %j2
%j4 = mul i64 %j3, %k
%hg = icmp eq i64 %j4, -3222944039192359226
call void @llvm.assume(i1 %hg)
ret ptr %p
}
define ptr @tgt(ptr captures(none) %p, i64 noundef %k)  {
e:
%z = add i8 1, 1
ret ptr %p
}
