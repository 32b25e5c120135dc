; An atomic exchange stores its pointer as a store does.
@slot = global ptr null
declare void @look()

define void @src() {
  %t = alloca i32
  %old = atomicrmw xchg ptr @slot, ptr %t monotonic
  store i32 1, ptr %t
  call void @look()
  ret void
}

define void @tgt() {
  %t = alloca i32
  %old = atomicrmw xchg ptr @slot, ptr %t monotonic
  call void @look()
  ret void
}
