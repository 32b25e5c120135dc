; The caller never sees a `byval` parameter's bytes again.

define void @src(ptr align 4 %p) {
  store i32 1, ptr %p
  ret void
}

define void @tgt(ptr align 4 %p) {
  ret void
}
