; A load cannot move below a call that may free its object.
declare void @work(ptr readonly) nosync nofree memory(read, inaccessiblemem: readwrite)

define i32 @src(ptr %p) {
  %v = load i32, ptr %p
  call void @work(ptr null)
  ret i32 %v
}

define i32 @tgt(ptr %p) {
  call void @work(ptr null)
  %v = load i32, ptr %p
  ret i32 %v
}
