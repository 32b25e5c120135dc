; An argument cannot point into a local, but it can point into a global.
@g = global i32 0

define i32 @src(ptr %p) {
  %t = alloca i32
  store i32 1, ptr %t
  store i32 2, ptr %p
  %v = load i32, ptr %t
  ret i32 %v
}

define i32 @tgt(ptr %p) {
  %t = alloca i32
  store i32 1, ptr %t
  store i32 2, ptr %p
  ret i32 1
}
