; Nothing reads a variable-length array once the stack has been restored.
declare void @keep(ptr)
declare void @look()

define void @src(i64 noundef %n) {
  %saved = call ptr @llvm.stacksave.p0()
  %array = alloca i8, i64 %n
  call void @keep(ptr %array)
  store i8 1, ptr %array
  call void @look()
  call void @llvm.stackrestore.p0(ptr %saved)
  call void @look()
  ret void
}

define void @tgt(i64 noundef %n) {
  %saved = call ptr @llvm.stacksave.p0()
  %array = alloca i8, i64 %n
  call void @keep(ptr %array)
  call void @look()
  call void @llvm.stackrestore.p0(ptr %saved)
  call void @look()
  ret void
}
