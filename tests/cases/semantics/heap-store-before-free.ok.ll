; Nothing reads a block between the store and its `free`.
declare void @free(ptr)

define void @src(ptr %p) {
  store i32 1, ptr %p
  call void @free(ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @free(ptr %p)
  ret void
}
