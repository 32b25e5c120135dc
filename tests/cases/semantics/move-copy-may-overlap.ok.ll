; A forwarded copy whose ends may overlap must be a `memmove`.

define void @src(ptr %to, ptr %from) {
  %t = alloca [8 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %from, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %t, i64 8, i1 false)
  ret void
}

define void @tgt(ptr %to, ptr %from) {
  %t = alloca [8 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %from, i64 8, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 8, i1 false)
  ret void
}
