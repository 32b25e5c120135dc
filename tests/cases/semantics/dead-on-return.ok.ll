; The caller does not read what is written through a `dead_on_return` parameter.

define void @src(ptr dead_on_return %p) {
  store i32 1, ptr %p
  ret void
}

define void @tgt(ptr dead_on_return %p) {
  ret void
}
