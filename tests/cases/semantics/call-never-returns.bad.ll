; A callee that never returns still reads what it can reach.
declare void @stop() noreturn nounwind

define void @src(ptr %p) {
  store i32 1, ptr %p
  call void @stop()
  unreachable
}

define void @tgt(ptr %p) {
  call void @stop()
  unreachable
}
