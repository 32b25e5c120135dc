; A callee does not read through a `writeonly` argument.
declare void @pass(ptr writeonly captures(none))

define void @src() {
  %t = alloca i32
  store i32 1, ptr %t
  call void @pass(ptr %t)
  ret void
}

define void @tgt() {
  %t = alloca i32
  call void @pass(ptr %t)
  ret void
}
