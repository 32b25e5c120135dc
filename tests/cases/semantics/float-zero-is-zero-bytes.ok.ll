; Positive zero is all zero bytes, and negative zero is not.

define void @src(ptr %p) {
  store double 0.0, ptr %p, align 1
  ret void
}

define void @tgt(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 8, i1 false)
  ret void
}
