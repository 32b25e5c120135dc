; `delete` frees its block only where the call is marked `builtin`.
declare void @_ZdlPvm(ptr, i64) nobuiltin nounwind

define void @src(ptr %p) {
  store i32 1, ptr %p
  call void @_ZdlPvm(ptr %p, i64 4)
  ret void
}

define void @tgt(ptr %p) {
  call void @_ZdlPvm(ptr %p, i64 4)
  ret void
}
