; No other pointer reads what is written through a `noalias` parameter.

define i32 @src(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  %v = load i32, ptr %q
  store i32 2, ptr %p
  ret i32 %v
}

define i32 @tgt(ptr noalias %p, ptr %q) {
  %v = load i32, ptr %q
  store i32 2, ptr %p
  ret i32 %v
}
