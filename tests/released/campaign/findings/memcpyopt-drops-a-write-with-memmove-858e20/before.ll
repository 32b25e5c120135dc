target datalayout = "e-p:32:32-i64:64-i128:128-f80:128-n8:16:32-S128"

define void @f(ptr %p) {
b1:
  call void @llvm.memset.p0.i32(ptr %p, i8 0, i32 17, i1 false)
  %v2 = getelementptr i8, ptr %p, i32 1
  call void @llvm.memmove.p0.p0.i32(ptr %p, ptr %v2, i32 17, i1 false)
  ret void
}

declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
declare void @llvm.memmove.p0.p0.i32(ptr, ptr, i32, i1)
