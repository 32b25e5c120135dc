; A `new` expression touches none of the program's memory. A plain call of the operator may.
declare noalias ptr @_Znwm(i64) nobuiltin

define ptr @src(ptr %p) {
  store i32 1, ptr %p
  %block = call ptr @_Znwm(i64 4) builtin nounwind
  store i32 2, ptr %p
  ret ptr %block
}

define ptr @tgt(ptr %p) {
  %block = call ptr @_Znwm(i64 4) builtin nounwind
  store i32 2, ptr %p
  ret ptr %block
}
