; A callee that may read other memory follows the pointers that it finds in its argument.
declare void @pass(ptr captures(none)) memory(argmem: read, inaccessiblemem: readwrite)

define void @src() {
  %t = alloca i32
  %holder = alloca ptr
  store ptr %t, ptr %holder
  store i32 1, ptr %t
  call void @pass(ptr %holder)
  ret void
}

define void @tgt() {
  %t = alloca i32
  %holder = alloca ptr
  store ptr %t, ptr %holder
  call void @pass(ptr %holder)
  ret void
}
