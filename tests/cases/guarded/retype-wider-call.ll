; p == q == r: src returns 5, tgt 9. The callee stores 5 as a plain int (with k = 1311768490282839793)
declare void @w(ptr) nounwind willreturn nosync nofree memory(argmem: write)

define i32 @src(ptr noundef %p, ptr noundef %q, ptr noundef %r, i64 noundef %k) {
e:
  %h1 = mul i64 %k, -7046029254386353131
  %h2 = lshr i64 %h1, 29
  %h3 = xor i64 %h1, %h2
  %h4 = mul i64 %h3, %k
  %hg = icmp eq i64 %h4, -3222944039192359226
  call void @llvm.assume(i1 %hg)
  %a = load i32, ptr %p, !tbaa !9
  call void @w(ptr %q), !tbaa !4
  %y = load i32, ptr %p
  store i32 9, ptr %r, !tbaa !10
  ret i32 %y
}

define i32 @tgt(ptr noundef %p, ptr noundef %q, ptr noundef %r, i64 noundef %k) {
e:
  %a = load i32, ptr %p, !tbaa !9
  call void @w(ptr %q), !tbaa !4
  store i32 9, ptr %r, !tbaa !10
  %y = load i32, ptr %p, !tbaa !9
  ret i32 %y
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!4 = !{!2, !2, i64 0}
!7 = !{!"A", !2, i64 0}
!8 = !{!"B", !2, i64 0}
!9 = !{!7, !2, i64 0}
!10 = !{!8, !2, i64 0}
