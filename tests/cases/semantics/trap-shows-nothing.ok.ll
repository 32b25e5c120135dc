; `llvm.trap` reads none of the module's memory, but a return shows it.

define void @src(ptr %p) {
  store i32 1, ptr %p
  call void @llvm.trap()
  ret void
}

define void @tgt(ptr %p) {
  call void @llvm.trap()
  ret void
}
