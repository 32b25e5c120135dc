; A callee that writes nothing gives the same result until the memory changes.
declare i32 @peek(ptr) memory(argmem: read)

define i32 @src(ptr %p) {
  %first = call i32 @peek(ptr %p)
  store i32 1, ptr %p
  %second = call i32 @peek(ptr %p)
  ret i32 %second
}

define i32 @tgt(ptr %p) {
  %first = call i32 @peek(ptr %p)
  store i32 1, ptr %p
  ret i32 %first
}
