; A release shows earlier stores to other threads, and a monotonic store does not.
@flag = global i32 0
@data = global i32 0

define void @src() {
  store i32 1, ptr @data
  store atomic i32 1, ptr @flag monotonic, align 4
  store i32 2, ptr @data
  ret void
}

define void @tgt() {
  store atomic i32 1, ptr @flag monotonic, align 4
  store i32 2, ptr @data
  ret void
}
