; A pointer escapes when the bytes that hold it are copied out.
declare void @look()

define void @src(ptr %out) {
  %t = alloca i32
  %holder = alloca [2 x ptr]
  store [2 x ptr] zeroinitializer, ptr %holder
  %second = getelementptr ptr, ptr %holder, i64 1
  store ptr %t, ptr %second
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %holder, i64 16, i1 false)
  store i32 1, ptr %t
  call void @look()
  ret void
}

define void @tgt(ptr %out) {
  %t = alloca i32
  %holder = alloca [2 x ptr]
  store [2 x ptr] zeroinitializer, ptr %holder
  %second = getelementptr ptr, ptr %holder, i64 1
  store ptr %t, ptr %second
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %holder, i64 16, i1 false)
  call void @look()
  ret void
}
