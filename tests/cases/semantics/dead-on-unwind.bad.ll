; Only the way out by unwinding shows the first store.
declare void @look()

define void @src(ptr noalias %p) {
  store i32 1, ptr %p
  call void @look()
  store i32 2, ptr %p
  ret void
}

define void @tgt(ptr noalias %p) {
  call void @look()
  store i32 2, ptr %p
  ret void
}
