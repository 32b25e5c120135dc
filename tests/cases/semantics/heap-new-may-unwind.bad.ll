; `new` may throw, and then the caller sees the first store.
declare noalias ptr @_Znwm(i64) nobuiltin memory(inaccessiblemem: readwrite)

define ptr @src(ptr %p) {
  store i32 1, ptr %p
  %block = call ptr @_Znwm(i64 4) builtin
  store i32 2, ptr %p
  ret ptr %block
}

define ptr @tgt(ptr %p) {
  %block = call ptr @_Znwm(i64 4) builtin
  store i32 2, ptr %p
  ret ptr %block
}
