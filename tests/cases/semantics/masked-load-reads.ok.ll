; A masked load reads only the lanes that are on.

define <2 x i16> @src(ptr %p) {
  store i16 1, ptr %p
  %v = call <2 x i16> @llvm.masked.load.v2i16.p0(ptr align 2 %p, <2 x i1> <i1 false, i1 true>, <2 x i16> zeroinitializer)
  store i16 2, ptr %p
  ret <2 x i16> %v
}

define <2 x i16> @tgt(ptr %p) {
  %v = call <2 x i16> @llvm.masked.load.v2i16.p0(ptr align 2 %p, <2 x i1> <i1 false, i1 true>, <2 x i16> zeroinitializer)
  store i16 2, ptr %p
  ret <2 x i16> %v
}
