; An overwritten store may go unless it is volatile.

define void @src(ptr %p) {
  store volatile i32 1, ptr %p
  store i32 2, ptr %p
  ret void
}

define void @tgt(ptr %p) {
  store i32 2, ptr %p
  ret void
}
