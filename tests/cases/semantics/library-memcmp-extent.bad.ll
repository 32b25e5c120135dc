; `memcmp` reads no more bytes than it is told to.
declare i32 @memcmp(ptr, ptr, i64)
declare void @take(i32)

define void @src(ptr %p) {
  %t = alloca [8 x i8]
  store i64 0, ptr %t, align 1
  %last = getelementptr i8, ptr %t, i64 7
  store i8 1, ptr %last
  %order = call i32 @memcmp(ptr %t, ptr %p, i64 8)
  call void @take(i32 %order)
  ret void
}

define void @tgt(ptr %p) {
  %t = alloca [8 x i8]
  store i64 0, ptr %t, align 1
  %last = getelementptr i8, ptr %t, i64 7
  %order = call i32 @memcmp(ptr %t, ptr %p, i64 8)
  call void @take(i32 %order)
  ret void
}
