; A pointer escapes inside a struct as it does alone.
declare void @take({ i8, ptr })

define void @src() {
  %t = alloca i32
  %other = alloca i32
  %pair = insertvalue { i8, ptr } zeroinitializer, ptr %other, 1
  store i32 1, ptr %t
  call void @take({ i8, ptr } %pair)
  ret void
}

define void @tgt() {
  %t = alloca i32
  %other = alloca i32
  %pair = insertvalue { i8, ptr } zeroinitializer, ptr %other, 1
  call void @take({ i8, ptr } %pair)
  ret void
}
