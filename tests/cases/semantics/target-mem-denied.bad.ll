; A call may lose a promise about the target's state, and not gain one.
declare void @op()

define void @src() {
  call void @op() memory(readwrite, target_mem0: read)
  ret void
}

define void @tgt() {
  call void @op() memory(readwrite, target_mem0: none)
  ret void
}
