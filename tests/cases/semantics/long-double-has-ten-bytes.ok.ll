; A store of an `x86_fp80` writes ten bytes, though it takes up sixteen.
target datalayout = "e-f80:128"

define void @src(ptr %p, x86_fp80 %v) {
  %late = getelementptr i8, ptr %p, i64 9
  store i8 1, ptr %late
  store x86_fp80 %v, ptr %p
  ret void
}

define void @tgt(ptr %p, x86_fp80 %v) {
  %late = getelementptr i8, ptr %p, i64 9
  store x86_fp80 %v, ptr %p
  ret void
}
