; Loading and storing a struct copies its fields, and not its padding.

define void @src(ptr noalias %to, ptr noalias %from) {
  store i64 -1, ptr %from, align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr align 4 %from, i64 8, i1 false)
  ret void
}

define void @tgt(ptr noalias %to, ptr noalias %from) {
  store i64 -1, ptr %from, align 4
  %v = load { i32, i32 }, ptr %from
  store { i32, i32 } %v, ptr %to
  ret void
}
