; An assumed alignment may be claimed by an access, but no larger one.

define void @src(ptr %p) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i32 16) ]
  store i32 0, ptr %p, align 4
  ret void
}

define void @tgt(ptr %p) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i32 16) ]
  store i32 0, ptr %p, align 16
  ret void
}
