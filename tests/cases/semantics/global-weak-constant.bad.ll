; The linker may replace a `weak` constant with one of other bytes, but not a `weak_odr` one.
@c = weak constant i32 7

define i32 @src() {
  %v = load i32, ptr @c
  ret i32 %v
}

define i32 @tgt() {
  ret i32 7
}
