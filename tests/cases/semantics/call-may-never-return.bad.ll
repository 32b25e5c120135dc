; A load cannot move above a call that may never return.
declare void @work() memory(inaccessiblemem: readwrite) nounwind

define i32 @src(ptr %p) {
  call void @work()
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @tgt(ptr %p) {
  %v = load i32, ptr %p
  call void @work()
  ret i32 %v
}
