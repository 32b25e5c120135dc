; A vector of three lanes writes three lanes' bytes, though it is aligned as one of four.

define void @src(ptr %p, <3 x i32> %v) {
  %late = getelementptr i8, ptr %p, i64 12
  store i32 1, ptr %late
  store <3 x i32> %v, ptr %p, align 4
  ret void
}

define void @tgt(ptr %p, <3 x i32> %v) {
  %late = getelementptr i8, ptr %p, i64 12
  store <3 x i32> %v, ptr %p, align 4
  ret void
}
