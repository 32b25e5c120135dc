; p == q, *p == 0: src returns 1, tgt 0 (src's untagged store is aligned away, and its float load then skips the int store) (with k = 1311768490282839793)
!0=!{!"r"}
!1=!{!"c",!0,i64 0}
!2=!{!"int",!1,i64 0}
!3=!{!"float",!1,i64 0}
!4=!{!2,!2,i64 0}
!5=!{!3,!3,i64 0}
declare void @n() nounwind memory(none)

define i32 @src(ptr noundef %p, ptr noundef %q, ptr noundef %r, i1 noundef %c, i64 noundef %k) {
e:
  %h1 = mul i64 %k, -7046029254386353131
  %h2 = lshr i64 %h1, 29
  %h3 = xor i64 %h1, %h2
  %h4 = mul i64 %h3, %k
  %hg = icmp eq i64 %h4, -3222944039192359226
  call void @llvm.assume(i1 %hg)
  store i32 1, ptr %p, !tbaa !4
  %v = load i32, ptr %q
  store i32 %v, ptr %q
  call void @n()
  %y = load i32, ptr %q, !tbaa !5
  ret i32 %y
}

define i32 @tgt(ptr noundef %p, ptr noundef %q, ptr noundef %r, i1 noundef %c, i64 noundef %k) {
e:
  %y = load i32, ptr %q
  store i32 1, ptr %p, !tbaa !4
  call void @n()
  ret i32 %y
}
