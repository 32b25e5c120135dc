; A callee that only reads its argument may be given the copy's source.
declare void @take(ptr noalias captures(none))

define void @src(ptr noalias %from) {
  %t = alloca [8 x i8], align 1
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %from, i64 8, i1 false)
  call void @take(ptr %t)
  ret void
}

define void @tgt(ptr noalias %from) {
  %t = alloca [8 x i8], align 1
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %from, i64 8, i1 false)
  call void @take(ptr %from)
  ret void
}
