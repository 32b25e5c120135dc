define void @a_poison(ptr %p) {
  ret void
}
define void @b_race(ptr dereferenceable(4) %p) {
  %v = load i8, ptr %p
  store i8 %v, ptr %p
  ret void
}
define void @c_align(ptr %p) {
  store i32 1, ptr %p, align 4
  ret void
}
define void @d_value(ptr %p) {
  store i32 2, ptr %p
  ret void
}
