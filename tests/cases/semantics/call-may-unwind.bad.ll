; A callee that reads nothing still shows the store to the caller if it unwinds.
declare void @work() memory(none) willreturn

define void @src(ptr %p) {
  store i32 1, ptr %p
  call void @work()
  store i32 2, ptr %p
  ret void
}

define void @tgt(ptr %p) {
  call void @work()
  store i32 2, ptr %p
  ret void
}
