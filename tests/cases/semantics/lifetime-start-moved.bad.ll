; A lifetime may start later, but not after a store to the local.
declare void @keep(ptr)

define void @src(ptr %p) {
  %t = alloca i32
  call void @llvm.lifetime.start.p0(ptr %t)
  store i8 0, ptr %p
  store i32 1, ptr %t
  call void @keep(ptr %t)
  call void @llvm.lifetime.end.p0(ptr %t)
  ret void
}

define void @tgt(ptr %p) {
  %t = alloca i32
  store i8 0, ptr %p
  store i32 1, ptr %t
  call void @llvm.lifetime.start.p0(ptr %t)
  call void @keep(ptr %t)
  call void @llvm.lifetime.end.p0(ptr %t)
  ret void
}
