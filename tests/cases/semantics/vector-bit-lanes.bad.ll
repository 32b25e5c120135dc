; Lanes of one bit are packed, the first lowest on a little-endian target.

define void @src(ptr %p) {
  store <8 x i1> <i1 1, i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0>, ptr %p
  ret void
}

define void @tgt(ptr %p) {
  store i8 192, ptr %p
  ret void
}
