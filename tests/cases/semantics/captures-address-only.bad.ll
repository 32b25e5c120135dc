; The address alone gives no access, but `read_provenance` lets a later call read.
declare void @pass(ptr captures(address, read_provenance))
declare void @look()

define void @src() {
  %t = alloca i32
  call void @pass(ptr %t)
  store i32 1, ptr %t
  call void @look()
  ret void
}

define void @tgt() {
  %t = alloca i32
  call void @pass(ptr %t)
  call void @look()
  ret void
}
