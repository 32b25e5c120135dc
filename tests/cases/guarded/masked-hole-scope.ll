; p == r, not c, @w stores 3: src returns false. A store that is masked off gives its bytes no tag (with k = 1311768490282839793)
declare void @n() nounwind memory(none)
declare void @w(ptr) nounwind willreturn nosync nofree memory(argmem: write)

define i1 @src(ptr noundef %p, ptr noundef %q, ptr noundef %r, i1 noundef %c, i64 noundef %k) {
e:
  %h1 = mul i64 %k, -7046029254386353131
  %h2 = lshr i64 %h1, 29
  %h3 = xor i64 %h1, %h2
  %h4 = mul i64 %h3, %k
  %hg = icmp eq i64 %h4, -3222944039192359226
  call void @llvm.assume(i1 %hg)
  %m = insertelement <1 x i1> poison, i1 %c, i32 0
  call void @llvm.masked.store.v1i32.p0(<1 x i32> <i32 1>, ptr align 4 %p, <1 x i1> %m), !alias.scope !17
  call void @n()
  %a = load i32, ptr %p
  call void @w(ptr %r), !noalias !17
  %b = load i32, ptr %p
  store i32 0, ptr %p
  %d = icmp eq i32 %a, %b
  ret i1 %d
}

define i1 @tgt(ptr noundef %p, ptr noundef %q, ptr noundef %r, i1 noundef %c, i64 noundef %k) {
e:
  call void @n()
  call void @w(ptr %r), !noalias !17
  store i32 0, ptr %p
  ret i1 true
}

!15 = distinct !{!15}
!16 = distinct !{!16, !15}
!17 = !{!16}
