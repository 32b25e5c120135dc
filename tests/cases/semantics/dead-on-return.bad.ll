; The caller does not read what is written through a `dead_on_return` parameter.

define void @src(ptr dead_on_unwind %p) {
  store i32 1, ptr %p
  ret void
}

define void @tgt(ptr dead_on_unwind %p) {
  ret void
}
