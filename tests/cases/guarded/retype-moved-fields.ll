; q == p - 4, r == p: src returns the bytes that were at p + 4, tgt 9. The char field overwrites the int that was read (with k = 1311768490282839793)

define i32 @src(ptr noundef %p, ptr noundef %q, ptr noundef %r, i64 noundef %k) {
e:
  %h1 = mul i64 %k, -7046029254386353131
  %h2 = lshr i64 %h1, 29
  %h3 = xor i64 %h1, %h2
  %h4 = mul i64 %h3, %k
  %hg = icmp eq i64 %h4, -3222944039192359226
  call void @llvm.assume(i1 %hg)
  call void @llvm.memmove.p0.p0.i64(ptr %q, ptr %p, i64 8, i1 false), !tbaa.struct !24
  %y = load i32, ptr %p
  store i32 9, ptr %r, !tbaa !5
  ret i32 %y
}

define i32 @tgt(ptr noundef %p, ptr noundef %q, ptr noundef %r, i64 noundef %k) {
e:
  call void @llvm.memmove.p0.p0.i64(ptr %q, ptr %p, i64 8, i1 false), !tbaa.struct !24
  store i32 9, ptr %r, !tbaa !5
  %y = load i32, ptr %p, !tbaa !4
  ret i32 %y
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!1, !1, i64 0}
!24 = !{i64 0, i64 4, !4, i64 4, i64 4, !6}
