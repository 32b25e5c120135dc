; A fill covers an earlier one of the same length, whatever that is.

define void @src(ptr %p, i64 %n, i64 %m) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 %n, i1 false)
  call void @llvm.memset.p0.i64(ptr %p, i8 2, i64 %m, i1 false)
  ret void
}

define void @tgt(ptr %p, i64 %n, i64 %m) {
  call void @llvm.memset.p0.i64(ptr %p, i8 2, i64 %m, i1 false)
  ret void
}
