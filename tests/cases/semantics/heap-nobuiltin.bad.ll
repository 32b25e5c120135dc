; A `nobuiltin` function promises nothing by its name.
declare void @free(ptr) nobuiltin

define void @src(ptr %p) {
  store i32 1, ptr %p
  call void @free(ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @free(ptr %p)
  ret void
}
