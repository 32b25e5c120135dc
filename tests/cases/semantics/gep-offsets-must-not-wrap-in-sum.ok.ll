; Two steps that stay within an object have a sum that does not wrap.

define ptr @src(ptr %p, i64 %i, i64 %j) {
  %q = getelementptr inbounds i8, ptr %p, i64 %i
  %r = getelementptr inbounds i8, ptr %q, i64 %j
  ret ptr %r
}

define ptr @tgt(ptr %p, i64 %i, i64 %j) {
  %r = getelementptr inbounds [1 x i8], ptr %p, i64 %i, i64 %j
  ret ptr %r
}
