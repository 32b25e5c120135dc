; m = <0, 0>: src returns <20, 20>, tgt poison
!0 = !{i32 0, i32 10}

define <2 x i32> @src(ptr noundef %p, <2 x i1> noundef %m) {
e:
  %v = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 %p, <2 x i1> %m, <2 x i32> zeroinitializer), !range !0
  %s = select <2 x i1> %m, <2 x i32> %v, <2 x i32> splat (i32 20)
  ret <2 x i32> %s
}

define <2 x i32> @tgt(ptr noundef %p, <2 x i1> noundef %m) {
e:
  %v = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 %p, <2 x i1> %m, <2 x i32> splat (i32 20)), !range !0
  ret <2 x i32> %v
}
