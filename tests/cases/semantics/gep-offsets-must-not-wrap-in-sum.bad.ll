; Under `nusw` the sum of the offsets must not wrap, though it may where each has an op of its own.

define ptr @src(ptr %p, i64 %i, i64 %j) {
  %q = getelementptr nusw i8, ptr %p, i64 %i
  %r = getelementptr nusw i8, ptr %q, i64 %j
  ret ptr %r
}

define ptr @tgt(ptr %p, i64 %i, i64 %j) {
  %r = getelementptr nusw [1 x i8], ptr %p, i64 %i, i64 %j
  ret ptr %r
}
