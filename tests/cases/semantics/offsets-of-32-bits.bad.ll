; With pointers of 32 bits, an index wraps at 32 bits.
target datalayout = "e-p:64:64"

define void @src(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 4294967296
  store i8 1, ptr %q
  store i8 2, ptr %p
  ret void
}

define void @tgt(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 4294967296
  store i8 2, ptr %p
  ret void
}
