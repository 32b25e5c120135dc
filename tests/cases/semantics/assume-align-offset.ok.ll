; It is the pointer less the third operand that is aligned.

define void @src(ptr %p) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 32, i64 24) ]
  %q = getelementptr i8, ptr %p, i64 8
  store i32 0, ptr %q, align 4
  ret void
}

define void @tgt(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 8
  store i32 0, ptr %q, align 32
  ret void
}
