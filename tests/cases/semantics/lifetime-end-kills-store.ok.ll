; Nothing can read a store that the end of its local's lifetime follows.
declare void @keep(ptr)
declare void @look()

define void @src() {
  %t = alloca i32
  call void @llvm.lifetime.start.p0(ptr %t)
  call void @keep(ptr %t)
  store i32 1, ptr %t
  call void @llvm.lifetime.end.p0(ptr %t)
  call void @look()
  ret void
}

define void @tgt() {
  %t = alloca i32
  call void @llvm.lifetime.start.p0(ptr %t)
  call void @keep(ptr %t)
  call void @llvm.lifetime.end.p0(ptr %t)
  call void @look()
  ret void
}
