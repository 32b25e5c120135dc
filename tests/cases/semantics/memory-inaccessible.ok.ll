; A callee that touches only memory which the module cannot name changes none of ours.
declare void @work() memory(inaccessiblemem: readwrite)

define i32 @src(ptr %p) {
  store i32 1, ptr %p
  call void @work()
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @tgt(ptr %p) {
  store i32 1, ptr %p
  call void @work()
  ret i32 1
}
