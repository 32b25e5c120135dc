; i == j == l == 0: src returns 5, tgt 0x3f800000 (an untagged store to a local) (with k = 1311768490282839793)
!0=!{!"r"}
!1=!{!"c",!0,i64 0}
!2=!{!"int",!1,i64 0}
!3=!{!"float",!1,i64 0}
!4=!{!2,!2,i64 0}
!5=!{!3,!3,i64 0}

define i32 @src(i64 noundef %i, i64 noundef %j, i64 noundef %l, i64 noundef %k) {
e:
  %h1 = mul i64 %k, -7046029254386353131
  %h2 = lshr i64 %h1, 29
  %h3 = xor i64 %h1, %h2
  %h4 = mul i64 %h3, %k
  %hg = icmp eq i64 %h4, -3222944039192359226
  call void @llvm.assume(i1 %hg)
  %b = alloca [64 x i8], align 8
  call void @llvm.memset.p0.i64(ptr %b, i8 0, i64 64, i1 false)
  %p = getelementptr i32, ptr %b, i64 %i
  %q = getelementptr i32, ptr %b, i64 %j
  %r = getelementptr i32, ptr %b, i64 %l
  %a = load i32, ptr %p, !tbaa !4
  store i32 5, ptr %q
  %y = load i32, ptr %p
  store float 1.0, ptr %r, !tbaa !5
  ret i32 %y
}

define i32 @tgt(i64 noundef %i, i64 noundef %j, i64 noundef %l, i64 noundef %k) {
e:
  %b = alloca [64 x i8], align 8
  call void @llvm.memset.p0.i64(ptr %b, i8 0, i64 64, i1 false)
  %p = getelementptr i32, ptr %b, i64 %i
  %q = getelementptr i32, ptr %b, i64 %j
  %r = getelementptr i32, ptr %b, i64 %l
  %a = load i32, ptr %p, !tbaa !4
  store i32 5, ptr %q
  store float 1.0, ptr %r, !tbaa !5
  %y = load i32, ptr %p, !tbaa !4
  ret i32 %y
}
