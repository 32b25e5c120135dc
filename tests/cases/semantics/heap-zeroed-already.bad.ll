; `calloc` gives zeros, and `malloc` does not.
declare ptr @malloc(i64)

define ptr @src() {
  %block = call ptr @malloc(i64 8)
  store i8 0, ptr %block
  ret ptr %block
}

define ptr @tgt() {
  %block = call ptr @malloc(i64 8)
  ret ptr %block
}
