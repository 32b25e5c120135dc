; A later call can read through a pointer that was captured for reading, but not write.
declare void @pass(ptr captures(address, read_provenance))
declare void @look()

define i32 @src() {
  %t = alloca i32
  call void @pass(ptr %t)
  store i32 1, ptr %t
  call void @look()
  %v = load i32, ptr %t
  ret i32 %v
}

define i32 @tgt() {
  %t = alloca i32
  call void @pass(ptr %t)
  store i32 1, ptr %t
  call void @look()
  ret i32 1
}
