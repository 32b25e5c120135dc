; The bytes of an `sret` parameter can be loaded, and no more.

define void @src(ptr sret(i32) align 8 %p) {
  ret void
}

define void @tgt(ptr sret(i32) align 8 %p) {
  %v = load i32, ptr %p
  ret void
}
