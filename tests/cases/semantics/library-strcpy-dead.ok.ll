; A `strcpy` into a local that nothing reads does nothing.
declare ptr @strcpy(ptr, ptr)

define void @src(ptr %from, ptr %p) {
  %t = alloca [16 x i8]
  %to = call ptr @strcpy(ptr %t, ptr %from)
  ret void
}

define void @tgt(ptr %from, ptr %p) {
  %t = alloca [16 x i8]
  ret void
}
