target datalayout = "E-p:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define i64 @f377(ptr %p, i8 %v1, [2 x i16] %v2, i32 %v3, i8 %v4, ptr %slots) {
b6:
  %v7 = alloca [16 x i8], align 1
  %v8 = alloca [12 x i8], align 1
  %v9 = alloca [12 x i8], align 1
  %v10 = alloca [16 x i8], align 1
  call void @llvm.memset.p0.i64(ptr %v7, i8 %v1, i64 16, i1 false)
  %v11 = getelementptr i8, ptr %p, i64 -4
  store i32 poison, ptr %v11, align 1
  %v12 = getelementptr i8, ptr %p, i64 -65536
  store volatile [2 x i16] %v2, ptr %v12, align 1
  store i32 %v3, ptr %v12, align 1
  %v13 = load i8, ptr %v12, align 1
  %v14 = zext i8 %v13 to i64
  store i32 0, ptr %v12, align 1
  %v15 = load <4 x i8>, ptr %v12, align 1
  %v16 = insertelement <4 x i8> %v15, i8 %v13, i32 2
  store volatile <4 x i8> %v16, ptr %v12, align 1
  %v17 = getelementptr i8, ptr %p, i64 -65540
  call void @llvm.memset.p0.i64(ptr %v17, i8 18, i64 25, i1 false)
  call void @llvm.memset.p0.i64(ptr %v17, i8 %v4, i64 25, i1 false)
  %v18 = getelementptr i8, ptr %p, i64 -65510
  store i16 -1, ptr %v18, align 1
  %v19 = getelementptr i8, ptr %p, i64 -65513
  store i32 -1, ptr %v19, align 1
  %v20 = getelementptr i8, ptr %p, i64 -65509
  call void @llvm.memset.p0.i64(ptr %v20, i8 -1, i64 1, i1 false)
  %v21 = getelementptr i8, ptr %v9, i64 3
  call void @callee37(ptr writeonly %v9, ptr %v21) nofree memory(none, argmem: readwrite)
  %v22 = load { i16, i16, i16, i32 }, ptr %v9, align 1
  store { i16, i16, i16, i32 } %v22, ptr %v8, align 1
  store ptr %v8, ptr %slots, align 1
  call void @callee38(ptr captures(none) %v8) nounwind willreturn memory(none, inaccessiblemem: readwrite)
  %v23 = getelementptr i8, ptr %p, i64 11
  store i8 71, ptr %v23, align 1
  %v24 = getelementptr inbounds i8, ptr %v10, i64 1
  store i32 1005796453, ptr %v24, align 1
  %v25 = zext i8 %v13 to i32
  call void @callee39(ptr %v10, i32 %v25)
  %v26 = getelementptr inbounds i8, ptr %v10, i64 15
  store <1 x i8> <i8 0>, ptr %v26, align 1
  %v27 = getelementptr inbounds i8, ptr %v10, i64 15
  %v28 = load i8, ptr %v27, align 1
  %v29 = zext i8 %v28 to i64
  %v30 = xor i64 %v14, %v29
  %v31 = getelementptr i8, ptr %v10, i64 12
  store i32 -2147483648, ptr %v31, align 1
  ret i64 %v30
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @callee37(ptr, ptr)
declare void @callee38(ptr)
declare void @callee39(ptr, i32)
