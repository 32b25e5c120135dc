; A `noalias` result is apart from all that the caller can reach.
declare ptr @make()

define i32 @src(ptr %p) {
  %block = call ptr @make()
  store i32 1, ptr %block
  %v = load i32, ptr %p
  store i32 2, ptr %block
  ret i32 %v
}

define i32 @tgt(ptr %p) {
  %block = call ptr @make()
  %v = load i32, ptr %p
  store i32 2, ptr %block
  ret i32 %v
}
