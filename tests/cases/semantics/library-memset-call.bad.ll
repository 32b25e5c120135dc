; The C library's `memset` is a fill.
declare ptr @memset(ptr, i32, i64)

define void @src(ptr %p) {
  store i32 1, ptr %p
  %r = call ptr @memset(ptr %p, i32 0, i64 1)
  ret void
}

define void @tgt(ptr %p) {
  %r = call ptr @memset(ptr %p, i32 0, i64 1)
  ret void
}
