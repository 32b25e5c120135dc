; p aligned to 16, holding 1, 2: src gives <1, 2>. LangRef vp.strided.load: "The align parameter attribute can be provided for the first argument", the base pointer
define <2 x i32> @src(ptr %p)  {
e:
%v = call <2 x i32> @llvm.experimental.vp.strided.load.v2i32.p0.i64(ptr align 16 %p, i64 4, <2 x i1> <i1 true, i1 true>, i32 2)
ret <2 x i32> %v
}
define <2 x i32> @tgt(ptr %p)  {
e:
ret <2 x i32> zeroinitializer
}
