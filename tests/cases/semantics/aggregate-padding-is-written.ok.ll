; Storing a struct makes its padding uninitialised, so a store to the padding must come after it.

define void @src(ptr %p, { i8, i32 } %v) {
  %padding = getelementptr i8, ptr %p, i64 1
  store i8 1, ptr %padding
  store { i8, i32 } %v, ptr %p
  ret void
}

define void @tgt(ptr %p, { i8, i32 } %v) {
  %padding = getelementptr i8, ptr %p, i64 1
  store { i8, i32 } %v, ptr %p
  ret void
}
