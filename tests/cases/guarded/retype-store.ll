; p == r, 8 valid bytes: src returns 0, tgt 5 (with k = 1311768490282839793)
!0=!{!"r"}
!1=!{!"c",!0,i64 0}
!2=!{!"int",!1,i64 0}
!3=!{!"float",!1,i64 0}
!4=!{!2,!2,i64 0}
!5=!{!3,!3,i64 0}

define i32 @src(ptr noundef %p, ptr noundef %q, ptr noundef %r, i64 noundef %k) {
e:
  %h1 = mul i64 %k, -7046029254386353131
  %h2 = lshr i64 %h1, 29
  %h3 = xor i64 %h1, %h2
  %h4 = mul i64 %h3, %k
  %hg = icmp eq i64 %h4, -3222944039192359226
  call void @llvm.assume(i1 %hg)
  store i32 1, ptr %p, !tbaa !4
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 8, i1 false)
  %y = load i32, ptr %r, !tbaa !5
  store i32 5, ptr %p
  ret i32 %y
}

define i32 @tgt(ptr noundef %p, ptr noundef %q, ptr noundef %r, i64 noundef %k) {
e:
  store i32 1, ptr %p, !tbaa !4
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 8, i1 false)
  store i32 5, ptr %p, !tbaa !4
  %y = load i32, ptr %r, !tbaa !5
  store i32 5, ptr %p
  ret i32 %y
}
