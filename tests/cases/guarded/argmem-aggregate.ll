; s holds a pointer to any int of the caller: tgt writes memory that no pointer argument leads to

define void @src({ptr,i64} %s) {
e:
  %p = extractvalue {ptr,i64} %s, 0
  store i32 1, ptr %p
  ret void
}

define void @tgt({ptr,i64} %s) memory(argmem: write) {
e:
  %p = extractvalue {ptr,i64} %s, 0
  store i32 1, ptr %p
  ret void
}
