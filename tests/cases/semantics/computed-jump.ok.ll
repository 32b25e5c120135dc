; Each target of a computed jump must overwrite the store.

define void @src(ptr %p, ptr noundef %target, i1 noundef %direct) {
  store i32 1, ptr %p
  br i1 %direct, label %right, label %jump
jump:
  indirectbr ptr %target, [label %left, label %right]
left:
  store i32 2, ptr %p
  ret void
right:
  store i32 3, ptr %p
  ret void
}

define void @tgt(ptr %p, ptr noundef %target, i1 noundef %direct) {
  br i1 %direct, label %right, label %jump
jump:
  indirectbr ptr %target, [label %left, label %right]
left:
  store i32 2, ptr %p
  ret void
right:
  store i32 3, ptr %p
  ret void
}
