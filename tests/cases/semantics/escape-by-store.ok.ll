; A callee sees a local only once its address has been stored where the callee can load it.
@slot = global ptr null
declare void @look()

define void @src() {
  %t = alloca i32
  %own = alloca ptr
  store ptr %t, ptr %own
  store i32 1, ptr %t
  call void @look()
  ret void
}

define void @tgt() {
  %t = alloca i32
  %own = alloca ptr
  store ptr %t, ptr %own
  call void @look()
  ret void
}
