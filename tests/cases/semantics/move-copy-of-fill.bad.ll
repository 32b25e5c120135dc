; A copy of filled bytes is a fill, as far as the fill went.

define void @src(ptr noalias %to, ptr noalias %from) {
  call void @llvm.memset.p0.i64(ptr %from, i8 7, i64 7, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 8, i1 false)
  ret void
}

define void @tgt(ptr noalias %to, ptr noalias %from) {
  call void @llvm.memset.p0.i64(ptr %from, i8 7, i64 7, i1 false)
  call void @llvm.memset.p0.i64(ptr %to, i8 7, i64 8, i1 false)
  ret void
}
