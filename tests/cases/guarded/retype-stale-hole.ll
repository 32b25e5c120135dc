; p == q == r: src returns false. The dead store is no int any more when the float is stored (with k = 1311768490282839793)
declare void @n() nounwind memory(none)

define i1 @src(ptr noundef %p, ptr noundef %q, ptr noundef %r, i64 noundef %k) {
e:
  %h1 = mul i64 %k, -7046029254386353131
  %h2 = lshr i64 %h1, 29
  %h3 = xor i64 %h1, %h2
  %h4 = mul i64 %h3, %k
  %hg = icmp eq i64 %h4, -3222944039192359226
  call void @llvm.assume(i1 %hg)
  store i32 1, ptr %p, !tbaa !4
  store i32 2, ptr %q
  %a = load i32, ptr %p
  store i32 3, ptr %r, !tbaa !5
  call void @n()
  %b = load i32, ptr %p
  store i32 0, ptr %p
  %c = icmp eq i32 %a, %b
  ret i1 %c
}

define i1 @tgt(ptr noundef %p, ptr noundef %q, ptr noundef %r, i64 noundef %k) {
e:
  store i32 2, ptr %q
  store i32 3, ptr %r, !tbaa !5
  call void @n()
  store i32 0, ptr %p
  ret i1 true
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
