; The alias tags of a gather hold of every lane, and not of the last alone.
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}

define <2 x i32> @src(ptr %p, ptr %q) {
  store i32 1, ptr %p, !alias.scope !2
  %v = insertelement <2 x ptr> poison, ptr %p, i32 0
  %w = insertelement <2 x ptr> %v, ptr %q, i32 1
  %r = tail call <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr> align 4 %w, <2 x i1> <i1 true, i1 false>, <2 x i32> <i32 7, i32 8>)
  ret <2 x i32> %r
}

define <2 x i32> @tgt(ptr %p, ptr %q) {
  store i32 1, ptr %p, !alias.scope !2
  %v = insertelement <2 x ptr> poison, ptr %p, i32 0
  %w = insertelement <2 x ptr> %v, ptr %q, i32 1
  %r = tail call <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr> align 4 %w, <2 x i1> <i1 true, i1 false>, <2 x i32> <i32 7, i32 8>), !noalias !2
  ret <2 x i32> %r
}
