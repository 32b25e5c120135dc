; An alias names the bytes of its target.
@pair = global [2 x i32] zeroinitializer
@second = alias i32, getelementptr (i8, ptr @pair, i64 4)

define void @src() {
  store i32 1, ptr getelementptr (i8, ptr @pair, i64 4)
  store i32 2, ptr @second
  ret void
}

define void @tgt() {
  store i32 2, ptr @second
  ret void
}
