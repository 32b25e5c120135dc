; A fence publishes shared memory, but not a local that has not escaped.
declare void @keep(ptr)

define void @src(ptr %p) {
  %t = alloca i32
  store i32 1, ptr %t
  fence release
  store i32 2, ptr %t
  call void @keep(ptr %t)
  ret void
}

define void @tgt(ptr %p) {
  %t = alloca i32
  fence release
  store i32 2, ptr %t
  call void @keep(ptr %t)
  ret void
}
