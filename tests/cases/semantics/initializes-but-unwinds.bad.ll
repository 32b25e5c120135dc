; A callee that unwinds need not have written what it `initializes`.
declare void @init(ptr captures(none) initializes((0, 4))) memory(argmem: readwrite) willreturn

define void @src(ptr %p) {
  store i32 1, ptr %p
  call void @init(ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @init(ptr %p)
  ret void
}
