; A fill of unknown length covers the first byte only if it is not empty.

define void @src(ptr %p, i64 noundef %n) {
  %length = or i64 %n, 0
  store i8 1, ptr %p
  call void @llvm.memset.p0.i64(ptr %p, i8 2, i64 %length, i1 false)
  ret void
}

define void @tgt(ptr %p, i64 noundef %n) {
  %length = or i64 %n, 0
  call void @llvm.memset.p0.i64(ptr %p, i8 2, i64 %length, i1 false)
  ret void
}
