; `strlen` reads its argument, and nothing else.
declare i64 @strlen(ptr)

define i64 @src(ptr %p) {
  %t = alloca i16
  store i16 0, ptr %t
  store i8 65, ptr %t
  %length = call i64 @strlen(ptr %p)
  ret i64 %length
}

define i64 @tgt(ptr %p) {
  %t = alloca i16
  store i16 0, ptr %t
  %length = call i64 @strlen(ptr %p)
  ret i64 %length
}
