target datalayout = "E-p:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define void @f(ptr %v0) {
b1:
  %v2 = alloca [16 x i8], align 1
  call void @llvm.memcpy.p0.p0.i64(ptr %v0, ptr %v2, i64 2, i1 false)
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
