; An argument may be marked `noalias` only if the callee has no other way to its bytes.
declare void @both(ptr captures(none), ptr captures(none))

define void @src() {
  %a = alloca i32
  %b = alloca i32
  call void @both(ptr %a, ptr %b)
  ret void
}

define void @tgt() {
  %a = alloca i32
  %b = alloca i32
  call void @both(ptr noalias %a, ptr %b)
  ret void
}
