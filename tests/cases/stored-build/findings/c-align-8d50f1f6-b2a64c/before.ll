define void @a_poison(ptr %p) {
  %a = alloca i32
  %v = load i32, ptr %a
  store i32 %v, ptr %p
  ret void
}
define void @b_race(ptr dereferenceable(4) %p) {
  ret void
}
define void @c_align(ptr %p) {
  store i32 1, ptr %p, align 1
  ret void
}
define void @d_value(ptr %p) {
  store i32 1, ptr %p
  ret void
}
