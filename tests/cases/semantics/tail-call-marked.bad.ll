; A `tail` call must not touch the caller's locals.
declare void @keep(ptr)

define void @src(ptr %p) {
  %t = alloca i32
  call void @keep(ptr %t)
  ret void
}

define void @tgt(ptr %p) {
  %t = alloca i32
  tail call void @keep(ptr %t)
  ret void
}
