; The caller sees a new block only if it gets a pointer to it.
declare ptr @malloc(i64)

define ptr @src() {
  %block = call ptr @malloc(i64 4)
  store i8 1, ptr %block
  ret ptr null
}

define ptr @tgt() {
  %block = call ptr @malloc(i64 4)
  ret ptr null
}
