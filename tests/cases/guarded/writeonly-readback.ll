; any 8 writable bytes at p: tgt reads p[4..8) before writing them, which gives poison, and leaves that there

define i32 @src(ptr writable dereferenceable(8) align 8 %p) memory(argmem: write) {
e:
  store i32 1, ptr %p
  %x = load i32, ptr %p
  %q = getelementptr i8, ptr %p, i64 4
  ret i32 %x
}

define i32 @tgt(ptr writable dereferenceable(8) align 8 %p) memory(argmem: write) {
e:
  store i32 1, ptr %p
  %x = load i32, ptr %p
  %q = getelementptr i8, ptr %p, i64 4
  call void @llvm.memmove.p0.p0.i64(ptr %q, ptr %q, i64 4, i1 false)
  ret i32 %x
}
