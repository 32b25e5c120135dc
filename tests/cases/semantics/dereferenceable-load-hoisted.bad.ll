; A load may leave its guard only where all its bytes are dereferenceable.

define i32 @src(ptr align 4 dereferenceable(3) %p, i1 noundef %c) {
  br i1 %c, label %yes, label %no
yes:
  %v = load i32, ptr %p
  ret i32 %v
no:
  ret i32 0
}

define i32 @tgt(ptr align 4 dereferenceable(3) %p, i1 noundef %c) {
  %v = load i32, ptr %p
  br i1 %c, label %yes, label %no
yes:
  ret i32 %v
no:
  ret i32 0
}
