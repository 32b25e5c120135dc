; A callee may write straight to the destination only if nothing reads that before the copy.
declare void @make(ptr captures(none)) nounwind
declare void @keep(ptr)

define i8 @src(ptr %p) {
  %t = alloca [8 x i8], align 1
  %d = alloca [8 x i8], align 1
  store i8 1, ptr %d
  call void @make(ptr %t)
  %v = load i8, ptr %p
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %t, i64 8, i1 false)
  call void @keep(ptr %d)
  ret i8 %v
}

define i8 @tgt(ptr %p) {
  %t = alloca [8 x i8], align 1
  %d = alloca [8 x i8], align 1
  store i8 1, ptr %d
  call void @make(ptr %d)
  %v = load i8, ptr %p
  call void @keep(ptr %d)
  ret i8 %v
}
