; tgt reads through a readnone parameter (with k = 1311768490282839793)

define i32 @src(ptr writeonly %p, i64 noundef %k) {
e:
  %h1 = mul i64 %k, -7046029254386353131
  %h2 = lshr i64 %h1, 29
  %h3 = xor i64 %h1, %h2
  %h4 = mul i64 %h3, %k
  %hg = icmp eq i64 %h4, -3222944039192359226
  call void @llvm.assume(i1 %hg)
  %v = load i32, ptr %p
  ret i32 0
}

define i32 @tgt(ptr readnone %p, i64 noundef %k) {
e:
  %v = load i32, ptr %p
  ret i32 0
}
