; @errno is errno: src sets it, tgt is undefined as it is memory(none)
@errno = external global i32

define void @src() memory(errnomem: write) {
e:
  store i32 1, ptr @errno
  ret void
}

define void @tgt() memory(none) {
e:
  store i32 1, ptr @errno
  ret void
}
