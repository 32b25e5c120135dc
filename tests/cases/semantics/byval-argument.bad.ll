; A callee writes its own copy of a `byval` argument.
declare void @take(ptr captures(none) align 4)

define i32 @src() {
  %t = alloca i32
  store i32 1, ptr %t
  call void @take(ptr align 4 %t)
  %v = load i32, ptr %t
  ret i32 %v
}

define i32 @tgt() {
  %t = alloca i32
  store i32 1, ptr %t
  call void @take(ptr align 4 %t)
  ret i32 1
}
