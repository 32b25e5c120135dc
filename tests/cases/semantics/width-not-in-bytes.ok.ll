; A store of an `i12` writes two bytes, and no more.

define void @src(ptr %p, i12 %v) {
  %second = getelementptr i8, ptr %p, i64 1
  store i8 1, ptr %second
  store i12 %v, ptr %p, align 1
  ret void
}

define void @tgt(ptr %p, i12 %v) {
  %second = getelementptr i8, ptr %p, i64 1
  store i12 %v, ptr %p, align 1
  ret void
}
