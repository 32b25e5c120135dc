; A copy of a copy may read the first source, unless that has changed in between.

define void @src(ptr noalias %to, ptr noalias %from) {
  %t = alloca [8 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %from, i64 8, i1 false)
  store i8 1, ptr %from
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %t, i64 8, i1 false)
  ret void
}

define void @tgt(ptr noalias %to, ptr noalias %from) {
  %t = alloca [8 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %from, i64 8, i1 false)
  store i8 1, ptr %from
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 8, i1 false)
  ret void
}
