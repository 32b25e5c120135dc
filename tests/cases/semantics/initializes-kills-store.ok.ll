; A callee overwrites the bytes that it `initializes` before it reads them, and only those.
declare void @init(ptr captures(none) initializes((0, 4))) nounwind
declare void @keep(ptr)

define void @src() {
  %t = alloca i32
  store i32 -1, ptr %t
  call void @init(ptr %t)
  call void @keep(ptr %t)
  ret void
}

define void @tgt() {
  %t = alloca i32
  call void @init(ptr %t)
  call void @keep(ptr %t)
  ret void
}
