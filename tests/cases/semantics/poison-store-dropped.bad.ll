; Any old byte refines poison, but an old byte may be poison, which does not refine undef.

define void @src(ptr %p) {
  store i32 undef, ptr %p
  ret void
}

define void @tgt(ptr %p) {
  ret void
}
