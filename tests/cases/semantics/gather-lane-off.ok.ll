; A gather gives its last operand in each lane that is off.

define <2 x i32> @src(ptr %p, ptr %q) {
  %a = load i32, ptr %q
  %r = insertelement <2 x i32> <i32 7, i32 0>, i32 %a, i32 1
  ret <2 x i32> %r
}

define <2 x i32> @tgt(ptr %p, ptr %q) {
  %v = insertelement <2 x ptr> poison, ptr %p, i32 0
  %w = insertelement <2 x ptr> %v, ptr %q, i32 1
  %r = tail call <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr> align 4 %w, <2 x i1> <i1 false, i1 true>, <2 x i32> <i32 7, i32 8>)
  ret <2 x i32> %r
}
