; With `inbounds`, a scaled index that is not zero cannot wrap around to the base.

define i32 @src(ptr %p, i64 noundef %i) {
  %nonzero = or i64 %i, 4611686018427387904
  %q = getelementptr inbounds i32, ptr %p, i64 %nonzero
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @tgt(ptr %p, i64 noundef %i) {
  %nonzero = or i64 %i, 4611686018427387904
  %q = getelementptr inbounds i32, ptr %p, i64 %nonzero
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 1
}
