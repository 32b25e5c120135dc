; The cycle has two ways in and two ways out, and each way out must overwrite the store.
declare i1 @again() memory(inaccessiblemem: readwrite) nounwind

define void @src(ptr %p, i1 noundef %c) {
  store i32 1, ptr %p
  br i1 %c, label %left, label %right
left:
  %to.right = call i1 @again()
  br i1 %to.right, label %right, label %left.out
right:
  %to.left = call i1 @again()
  br i1 %to.left, label %left, label %right.out
left.out:
  store i32 2, ptr %p
  ret void
right.out:
  store i32 3, ptr %p
  ret void
}

define void @tgt(ptr %p, i1 noundef %c) {
  br i1 %c, label %left, label %right
left:
  %to.right = call i1 @again()
  br i1 %to.right, label %right, label %left.out
right:
  %to.left = call i1 @again()
  br i1 %to.left, label %left, label %right.out
left.out:
  store i32 2, ptr %p
  ret void
right.out:
  store i32 3, ptr %p
  ret void
}
