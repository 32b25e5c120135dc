; A step may be marked `inbounds` only where it is known to stay in the object.

define void @src(ptr dereferenceable(4) %p, ptr %out) {
  %q = getelementptr i8, ptr %p, i64 8
  store ptr %q, ptr %out
  ret void
}

define void @tgt(ptr dereferenceable(4) %p, ptr %out) {
  %q = getelementptr inbounds i8, ptr %p, i64 8
  store ptr %q, ptr %out
  ret void
}
