; A copy of uninitialised bytes may leave data in place, but not bytes that may be poison.

define void @src(ptr %p) {
  %t = alloca i32
  store i32 7, ptr %p
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %t, i64 4, i1 false)
  ret void
}

define void @tgt(ptr %p) {
  %t = alloca i32
  store i32 7, ptr %p
  ret void
}
