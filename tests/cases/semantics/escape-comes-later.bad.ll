; A call that comes before the escape cannot read the local.
declare void @keep(ptr)
declare void @look()

define void @src() {
  %t = alloca i32
  call void @keep(ptr %t)
  store i32 1, ptr %t
  call void @look()
  store i32 2, ptr %t
  call void @keep(ptr %t)
  ret void
}

define void @tgt() {
  %t = alloca i32
  call void @keep(ptr %t)
  call void @look()
  store i32 2, ptr %t
  call void @keep(ptr %t)
  ret void
}
