; A copy cannot be forwarded from an `inalloca` local once the stack has been restored.

define void @src(ptr noalias %to) {
  %kept = alloca i64
  %saved = call ptr @llvm.stacksave.p0()
  %argument = alloca inalloca i64
  store i64 7, ptr %argument
  call void @llvm.memcpy.p0.p0.i64(ptr %kept, ptr %argument, i64 8, i1 false)
  call void @llvm.stackrestore.p0(ptr %saved)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %kept, i64 8, i1 false)
  ret void
}

define void @tgt(ptr noalias %to) {
  %kept = alloca i64
  %saved = call ptr @llvm.stacksave.p0()
  %argument = alloca inalloca i64
  store i64 7, ptr %argument
  call void @llvm.memcpy.p0.p0.i64(ptr %kept, ptr %argument, i64 8, i1 false)
  call void @llvm.stackrestore.p0(ptr %saved)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %argument, i64 8, i1 false)
  ret void
}
