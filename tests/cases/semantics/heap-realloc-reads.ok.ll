; `realloc` carries the old bytes over, and `free` does not.
declare ptr @realloc(ptr, i64)
declare void @free(ptr)

define ptr @src(ptr %p) {
  store i8 1, ptr %p
  call void @free(ptr %p)
  %block = call ptr @realloc(ptr null, i64 8)
  ret ptr %block
}

define ptr @tgt(ptr %p) {
  call void @free(ptr %p)
  %block = call ptr @realloc(ptr null, i64 8)
  ret ptr %block
}
