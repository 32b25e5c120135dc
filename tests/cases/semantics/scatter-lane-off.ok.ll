; A lane that is off needs no valid pointer, and writes nothing.

define void @src(ptr %p, ptr %q) {
  store i32 1, ptr %p
  ret void
}

define void @tgt(ptr %p, ptr %q) {
  %v = insertelement <2 x ptr> poison, ptr %p, i32 0
  %w = insertelement <2 x ptr> %v, ptr %q, i32 1
  call void @llvm.masked.scatter.v2i32.v2p0(<2 x i32> <i32 1, i32 2>, <2 x ptr> align 4 %w, <2 x i1> <i1 true, i1 false>)
  ret void
}
