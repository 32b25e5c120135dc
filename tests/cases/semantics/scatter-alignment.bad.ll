; The alignment of a scatter is claimed of each lane that is on.

define void @src(<2 x ptr> %w, <2 x i32> %x, <2 x i1> noundef %m) {
  call void @llvm.masked.scatter.v2i32.v2p0(<2 x i32> %x, <2 x ptr> align 4 %w, <2 x i1> %m)
  ret void
}

define void @tgt(<2 x ptr> %w, <2 x i32> %x, <2 x i1> noundef %m) {
  call void @llvm.masked.scatter.v2i32.v2p0(<2 x i32> %x, <2 x ptr> align 8 %w, <2 x i1> %m)
  ret void
}
