; A merged store has only the alignment of its lowest part.

define void @src(ptr %p) {
  %high = getelementptr i8, ptr %p, i64 2
  store i16 0, ptr %p, align 2
  store i16 0, ptr %high, align 2
  ret void
}

define void @tgt(ptr %p) {
  %high = getelementptr i8, ptr %p, i64 2
  store i32 0, ptr %p, align 2
  ret void
}
