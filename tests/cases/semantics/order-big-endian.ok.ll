; On a big-endian target the first byte is the highest.
target datalayout = "E"

define void @src(ptr %p) {
  %second = getelementptr i8, ptr %p, i64 1
  store i8 1, ptr %p
  store i8 2, ptr %second
  ret void
}

define void @tgt(ptr %p) {
  store i16 258, ptr %p, align 1
  ret void
}
