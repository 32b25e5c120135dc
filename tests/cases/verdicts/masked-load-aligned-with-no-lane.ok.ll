; The LangRef makes a masked load a plain one and a select, so it may need its alignment with no lane on.
define <2 x i16> @src(ptr dereferenceable(4) %p, <2 x i1> %mask) {
  %v = call <2 x i16> @llvm.masked.load.v2i16.p0(ptr align 2 %p, <2 x i1> %mask, <2 x i16> zeroinitializer)
  ret <2 x i16> %v
}

define <2 x i16> @tgt(ptr dereferenceable(4) %p, <2 x i1> %mask) {
  %all = load <2 x i16>, ptr %p, align 2
  %v = select <2 x i1> %mask, <2 x i16> %all, <2 x i16> zeroinitializer
  ret <2 x i16> %v
}
