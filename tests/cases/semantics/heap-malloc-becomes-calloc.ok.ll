; `malloc` and a fill with zeros are `calloc`.
declare ptr @malloc(i64)
declare ptr @calloc(i64, i64)

define ptr @src(i64 noundef %size) {
  %block = call ptr @malloc(i64 %size)
  call void @llvm.memset.p0.i64(ptr %block, i8 0, i64 %size, i1 false)
  ret ptr %block
}

define ptr @tgt(i64 noundef %size) {
  %block = call ptr @calloc(i64 1, i64 %size)
  ret ptr %block
}
