; Two locals can be one if the first is not used once the second has changed.
declare void @pass(ptr captures(none))

define void @src() {
  %a = alloca i64, align 8
  %b = alloca i64, align 8
  store i64 1, ptr %a
  call void @pass(ptr %a)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 8, i1 false)
  call void @pass(ptr %b)
  ret void
}

define void @tgt() {
  %a = alloca i64, align 8
  store i64 1, ptr %a
  call void @pass(ptr %a)
  call void @pass(ptr %a)
  ret void
}
