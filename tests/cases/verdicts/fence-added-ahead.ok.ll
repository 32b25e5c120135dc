; The first fence is an added one, and not the last.

define void @src(ptr %p, ptr %q, i32 noundef %n) {
  store i32 1, ptr %q
  fence release
  store atomic i32 1, ptr %p monotonic, align 4
  ret void
}

define void @tgt(ptr %p, ptr %q, i32 noundef %n) {
  fence release
  store i32 1, ptr %q
  fence release
  store atomic i32 1, ptr %p monotonic, align 4
  ret void
}
