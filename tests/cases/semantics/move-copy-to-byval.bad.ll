; A `byval` argument may be taken from the copy's source, unless that has changed in between.
declare void @take(ptr byval(i64) align 8)

define void @src(ptr align 8 %from) {
  %t = alloca i64, align 8
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %t, ptr align 8 %from, i64 8, i1 false)
  store i8 1, ptr %from
  call void @take(ptr byval(i64) align 8 %t)
  ret void
}

define void @tgt(ptr align 8 %from) {
  %t = alloca i64, align 8
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %t, ptr align 8 %from, i64 8, i1 false)
  store i8 1, ptr %from
  call void @take(ptr byval(i64) align 8 %from)
  ret void
}
