; A callee that writes only `errno` leaves a local alone, but the caller's pointer may be to `errno`.
declare void @fail() memory(errnomem: write) nounwind willreturn

define i32 @src(ptr %p) {
  %t = alloca i32
  store i32 1, ptr %t
  call void @fail()
  %v = load i32, ptr %t
  ret i32 %v
}

define i32 @tgt(ptr %p) {
  %t = alloca i32
  store i32 1, ptr %t
  call void @fail()
  ret i32 1
}
