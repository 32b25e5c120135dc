; A callee that captures nothing leaves the local private.
declare void @pass(ptr captures(none))
declare void @look()

define void @src() {
  %t = alloca i32
  call void @pass(ptr %t)
  store i32 1, ptr %t
  call void @look()
  ret void
}

define void @tgt() {
  %t = alloca i32
  call void @pass(ptr %t)
  call void @look()
  ret void
}
