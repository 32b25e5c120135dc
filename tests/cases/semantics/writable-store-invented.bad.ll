; A store that is then undone needs memory that is known to be `writable`.

define void @src(ptr noalias align 4 dereferenceable(4) %p, i1 noundef %c) {
  br i1 %c, label %yes, label %no
yes:
  store i32 1, ptr %p
  ret void
no:
  ret void
}

define void @tgt(ptr noalias align 4 dereferenceable(4) %p, i1 noundef %c) {
  %old = alloca i32
  call void @llvm.memcpy.p0.p0.i64(ptr %old, ptr %p, i64 4, i1 false)
  store i32 1, ptr %p
  br i1 %c, label %yes, label %no
yes:
  ret void
no:
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %old, i64 4, i1 false)
  ret void
}
