; n = 2: tgt claims no loop-carried dependence between stores of different values to p. LangRef llvm.loop.parallel_accesses
!0 = distinct !{}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.parallel_accesses", !0}
define void @src(ptr %p, i64 %n)  {
e:
br label %l
l:
%i = phi i64 [0,%e],[%j,%l]
%t = trunc i64 %i to i8
store i8 0, ptr %p, !llvm.access.group !0
store i8 %t, ptr %p
%j = add i64 %i, 1
%c = icmp ult i64 %j, %n
br i1 %c, label %l, label %x, !llvm.loop !1
x:
ret void
}
define void @tgt(ptr %p, i64 %n)  {
e:
br label %l
l:
%i = phi i64 [0,%e],[%j,%l]
%t = trunc i64 %i to i8
store i8 0, ptr %p, !llvm.access.group !0
store i8 %t, ptr %p, !llvm.access.group !0
%j = add i64 %i, 1
%c = icmp ult i64 %j, %n
br i1 %c, label %l, label %x, !llvm.loop !1
x:
ret void
}
