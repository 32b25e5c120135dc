; A callee that touches only its arguments cannot read a global.
@g = global i32 0
declare void @work(ptr) nounwind willreturn memory(argmem: readwrite)
declare void @keep(ptr)

define void @src() {
  %t = alloca i32
  store i32 1, ptr @g
  call void @work(ptr %t)
  store i32 2, ptr @g
  call void @keep(ptr %t)
  ret void
}

define void @tgt() {
  %t = alloca i32
  call void @work(ptr %t)
  store i32 2, ptr @g
  call void @keep(ptr %t)
  ret void
}
