; The caller reads what is left in an `sret` parameter.

define void @src(ptr noalias sret(i32) align 4 %p) {
  store i32 1, ptr %p
  store i32 2, ptr %p
  ret void
}

define void @tgt(ptr noalias sret(i32) align 4 %p) {
  store i32 1, ptr %p
  ret void
}
