; A callee's result is its `returned` argument.
declare ptr @same(ptr) memory(none) nounwind willreturn

define void @src(ptr %p) {
  %q = call ptr @same(ptr %p)
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret void
}

define void @tgt(ptr %p) {
  %q = call ptr @same(ptr %p)
  store i32 2, ptr %q
  ret void
}
