; A callee that reads nothing does the same each time, so if the first call returns, so does the second.
declare void @g() willreturn memory(inaccessiblemem: write)

define void @src(ptr %p) {
  call void @g()
  store i8 1, ptr %p
  call void @g()
  ret void
}

define void @tgt(ptr %p) {
  call void @g()
  call void @g()
  store i8 1, ptr %p
  ret void
}
