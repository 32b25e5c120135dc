; Within a call, a thread-local variable has one address.
@mine = thread_local global i32 0
@other = thread_local global i32 0

define void @src() {
  %first = call ptr @llvm.threadlocal.address.p0(ptr @mine)
  store i32 1, ptr %first
  %second = call ptr @llvm.threadlocal.address.p0(ptr @mine)
  store i32 2, ptr %second
  ret void
}

define void @tgt() {
  %first = call ptr @llvm.threadlocal.address.p0(ptr @mine)
  %second = call ptr @llvm.threadlocal.address.p0(ptr @mine)
  store i32 2, ptr %second
  ret void
}
