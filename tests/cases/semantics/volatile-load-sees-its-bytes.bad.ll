; A volatile load sees its own bytes, and no others.

define void @src(ptr %p) {
  %next = getelementptr i8, ptr %p, i64 4
  store i32 1, ptr %p
  %v = load volatile i32, ptr %p
  store i32 2, ptr %p
  ret void
}

define void @tgt(ptr %p) {
  %next = getelementptr i8, ptr %p, i64 4
  %v = load volatile i32, ptr %p
  store i32 2, ptr %p
  ret void
}
