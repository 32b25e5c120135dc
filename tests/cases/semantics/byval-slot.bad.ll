; The alignment of a byval argument decides where the callee looks for it.
declare void @take(ptr byval([32 x i8]))

define void @src(ptr align 32 %p) {
  call void @take(ptr byval([32 x i8]) align 32 %p)
  ret void
}

define void @tgt(ptr align 32 %p) {
  call void @take(ptr byval([32 x i8]) align 8 %p)
  ret void
}
