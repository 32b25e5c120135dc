; A pointer that is captured only in the result escapes when the result does.
declare ptr @pass(ptr captures(ret: address, provenance))
declare void @keep(ptr)
declare void @look()

define void @src() {
  %t = alloca i32
  %r = call ptr @pass(ptr %t)
  call void @keep(ptr %r)
  store i32 1, ptr %t
  call void @look()
  ret void
}

define void @tgt() {
  %t = alloca i32
  %r = call ptr @pass(ptr %t)
  call void @keep(ptr %r)
  call void @look()
  ret void
}
