; A local whose address has become an integer can be reached by a callee.
declare void @take(i64)

define void @src() {
  %t = alloca i32
  %other = alloca i32
  %address = ptrtoint ptr %other to i64
  store i32 1, ptr %t
  call void @take(i64 %address)
  ret void
}

define void @tgt() {
  %t = alloca i32
  %other = alloca i32
  %address = ptrtoint ptr %other to i64
  call void @take(i64 %address)
  ret void
}
