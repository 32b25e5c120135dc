; A masked store overwrites only the lanes that are on.

define void @src(ptr %p, <2 x i16> %v) {
  store i16 1, ptr %p
  call void @llvm.masked.store.v2i16.p0(<2 x i16> %v, ptr align 2 %p, <2 x i1> <i1 false, i1 true>)
  ret void
}

define void @tgt(ptr %p, <2 x i16> %v) {
  call void @llvm.masked.store.v2i16.p0(<2 x i16> %v, ptr align 2 %p, <2 x i1> <i1 false, i1 true>)
  ret void
}
