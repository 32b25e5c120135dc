; A callee reads through its variable arguments too.
declare void @log(i32, ...)

define void @src() {
  %t = alloca i32
  store i32 1, ptr %t
  call void (i32, ...) @log(i32 0, ptr null)
  ret void
}

define void @tgt() {
  %t = alloca i32
  call void (i32, ...) @log(i32 0, ptr null)
  ret void
}
