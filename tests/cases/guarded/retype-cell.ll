; p == q, n == 2: src returns 0, tgt 7. Stores that change no byte change the type in each turn (with k = 1311768490282839793)
declare void @n() nounwind memory(none)

define i32 @src(ptr noundef align 4 dereferenceable(4) %p, ptr noundef %q, i32 noundef %n, i64 noundef %k) {
e:
  %h1 = mul i64 %k, -7046029254386353131
  %h2 = lshr i64 %h1, 29
  %h3 = xor i64 %h1, %h2
  %h4 = mul i64 %h3, %k
  %hg = icmp eq i64 %h4, -3222944039192359226
  call void @llvm.assume(i1 %hg)
  store i32 7, ptr %p
  br label %l
l:
  %i = phi i32 [0, %e], [%j, %l]
  %v = load i32, ptr %p
  store i32 %v, ptr %p
  call void @n()
  %y = load i32, ptr %p, !tbaa !4
  %u = load i32, ptr %q
  store i32 %u, ptr %q
  call void @n()
  store i32 %i, ptr %q, !tbaa !5
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, %n
  br i1 %m, label %l, label %x
x:
  ret i32 %y
}

define i32 @tgt(ptr noundef align 4 dereferenceable(4) %p, ptr noundef %q, i32 noundef %n, i64 noundef %k) {
e:
  store i32 7, ptr %p
  br label %l
l:
  %i = phi i32 [0, %e], [%j, %l]
  call void @n()
  call void @n()
  store i32 %i, ptr %q, !tbaa !5
  %j = add i32 %i, 1
  %m = icmp ult i32 %j, %n
  br i1 %m, label %l, label %x
x:
  ret i32 7
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
