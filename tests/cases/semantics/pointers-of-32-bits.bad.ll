; A pointer of 32 bits covers four bytes.
target datalayout = "e-p:32:32"

define void @src(ptr %p) {
  store i64 -1, ptr %p, align 4
  store ptr null, ptr %p
  ret void
}

define void @tgt(ptr %p) {
  store ptr null, ptr %p
  ret void
}
