; Nothing says that comparing poison is undefined behaviour, and the result is not used.
declare i32 @memcmp(ptr, ptr, i64)

define void @src(ptr dereferenceable(4) %p) {
  store i32 poison, ptr %p
  ret void
}

define void @tgt(ptr dereferenceable(4) %p) {
  store i32 poison, ptr %p
  %unused = call i32 @memcmp(ptr %p, ptr %p, i64 4)
  ret void
}
