; Such a pointer can be loaded from only once it is known not to be null.

define void @src(ptr align 4 dereferenceable_or_null(4) %p) {
  ret void
}

define void @tgt(ptr align 4 dereferenceable_or_null(4) %p) {
  %v = load i32, ptr %p
  ret void
}
