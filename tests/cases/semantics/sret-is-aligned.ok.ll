; An `sret` parameter has the alignment of its type, and no more.

define void @src(ptr sret(i32) %p) {
  store i32 1, ptr %p, align 1
  ret void
}

define void @tgt(ptr sret(i32) %p) {
  store i32 1, ptr %p, align 4
  ret void
}
