; An assumed `dereferenceable` holds where it stands. It may not move past a `free`.
declare void @free(ptr)
declare void @llvm.assume(i1)

define void @src(ptr noundef %p) {
  call void @llvm.assume(i1 true) ["dereferenceable"(ptr %p, i64 4)]
  call void @free(ptr %p)
  ret void
}

define void @tgt(ptr noundef %p) {
  call void @free(ptr %p)
  call void @llvm.assume(i1 true) ["dereferenceable"(ptr %p, i64 4)]
  ret void
}
