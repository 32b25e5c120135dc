; A load cannot move below a call that may free its object.
declare void @work(ptr) nosync nofree

define void @src(ptr %p) {
  %v = load i32, ptr %p
  call void @work(ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @work(ptr %p)
  %v = load i32, ptr %p
  ret void
}
