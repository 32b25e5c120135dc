; An unordered store that is overwritten may go, and a release may not.

define void @src(ptr %p) {
  store atomic i32 1, ptr %p unordered, align 4
  store atomic i32 2, ptr %p unordered, align 4
  ret void
}

define void @tgt(ptr %p) {
  store atomic i32 2, ptr %p unordered, align 4
  ret void
}
