; p points to an object of 4 bytes, and lane 1 of the mask picks true: tgt reads out of bounds (with k = 1311768490282839793)

define void @src(ptr %p, i64 noundef %k) {
e:
  %h1 = mul i64 %k, -7046029254386353131
  %h2 = lshr i64 %h1, 29
  %h3 = xor i64 %h1, %h2
  %h4 = mul i64 %h3, %k
  %hg = icmp eq i64 %h4, -3222944039192359226
  call void @llvm.assume(i1 %hg)
  %v = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 %p, <2 x i1> <i1 undef, i1 false>, <2 x i32> zeroinitializer)
  ret void
}

define void @tgt(ptr %p, i64 noundef %k) {
e:
  %v = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 %p, <2 x i1> <i1 undef, i1 undef>, <2 x i32> zeroinitializer)
  ret void
}
