; A fill that loses its first bytes keeps only the alignment of its new start.

define void @src(ptr %p) {
  %rest = getelementptr i8, ptr %p, i64 4
  call void @llvm.memset.p0.i64(ptr align 8 %p, i8 0, i64 16, i1 false)
  store i32 1, ptr %p, align 8
  ret void
}

define void @tgt(ptr %p) {
  %rest = getelementptr i8, ptr %p, i64 4
  call void @llvm.memset.p0.i64(ptr align 8 %rest, i8 0, i64 12, i1 false)
  store i32 1, ptr %p, align 8
  ret void
}
