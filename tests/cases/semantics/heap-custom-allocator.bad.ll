; `allockind` makes an allocator of any function.
declare noalias ptr @get(i64) allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite) nounwind willreturn

define ptr @src() {
  %block = call ptr @get(i64 4)
  store i8 0, ptr %block
  ret ptr %block
}

define ptr @tgt() {
  %block = call ptr @get(i64 4)
  ret ptr %block
}
