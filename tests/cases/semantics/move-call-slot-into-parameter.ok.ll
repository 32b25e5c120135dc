; A callee may write straight to the destination only if the caller cannot see that by unwinding.
declare void @make(ptr captures(none) sret([8 x i8]))

define void @src(ptr noalias writable dead_on_unwind sret([8 x i8]) %result) {
  %t = alloca [8 x i8], align 1
  call void @make(ptr sret([8 x i8]) %t)
  call void @llvm.memcpy.p0.p0.i64(ptr %result, ptr %t, i64 8, i1 false)
  ret void
}

define void @tgt(ptr noalias writable dead_on_unwind sret([8 x i8]) %result) {
  %t = alloca [8 x i8], align 1
  call void @make(ptr sret([8 x i8]) %result)
  ret void
}
