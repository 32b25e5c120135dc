; `calloc` gives zeros, and `malloc` does not.
declare ptr @calloc(i64, i64)

define ptr @src() {
  %block = call ptr @calloc(i64 1, i64 8)
  store i8 0, ptr %block
  ret ptr %block
}

define ptr @tgt() {
  %block = call ptr @calloc(i64 1, i64 8)
  ret ptr %block
}
