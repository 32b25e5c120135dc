; triple: aarch64; flags: -global-isel; wrong in: 14 16; right in: 19 22
; Four bytes are merged into a store that comes after a later store to the first of them.
define void @f(ptr %p) {
  %local = alloca [4 x i8], align 1
  store i8 0, ptr %local, align 1
  store i8 1, ptr %p, align 1
  %p1 = getelementptr i8, ptr %p, i64 1
  store i8 0, ptr %p1, align 1
  store i8 0, ptr %p, align 1
  %p2 = getelementptr i8, ptr %p, i64 2
  store i8 0, ptr %p2, align 1
  %p3 = getelementptr i8, ptr %p, i64 3
  store i8 0, ptr %p3, align 1
  ret void
}
