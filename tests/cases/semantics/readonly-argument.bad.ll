; A callee does not write through a `readonly` argument.
declare void @pass(ptr captures(none))

define i32 @src() {
  %t = alloca i32
  store i32 1, ptr %t
  call void @pass(ptr %t)
  %v = load i32, ptr %t
  ret i32 %v
}

define i32 @tgt() {
  %t = alloca i32
  store i32 1, ptr %t
  call void @pass(ptr %t)
  ret i32 1
}
