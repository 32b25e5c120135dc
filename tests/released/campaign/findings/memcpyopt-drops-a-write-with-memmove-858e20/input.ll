target datalayout = "e-p:32:32-i64:64-i128:128-f80:128-n8:16:32-S128"

define i64 @f220(ptr %p, ptr %q, i32 %v2, { i8 } noundef %v3, i8 %v4, i1 noundef %v5, i32 noundef %v6, i8 noundef %v7) {
b8:
  %v20 = alloca [4 x i8], align 2
  %v21 = alloca [4 x i8], align 16
  %v22 = shl i32 %v2, 16
  store i32 %v22, ptr %v20, align 2
  %v23 = getelementptr i8, ptr %q, i32 -254
  store { i8 } %v3, ptr %v23, align 2
  switch i8 %v4, label %b9 [ i8 0, label %b10 i8 1, label %b11 ]
b9:
  tail call void @llvm.memset.p0.i32(ptr align 2 %p, i8 -58, i32 17, i1 false)
  %v24 = getelementptr i8, ptr %p, i32 15
  call void @llvm.memmove.p0.p0.i32(ptr align 2 %p, ptr %v24, i32 17, i1 false)
  br label %b16
b10:
  call void @llvm.memcpy.p0.p0.i32(ptr align 2 %p, ptr align 2 %p, i32 0, i1 false)
  %v25 = load i32, ptr %p, align 2
  %v26 = sext i32 %v25 to i64
  br label %b16
b11:
  %v27 = icmp ule i32 %v22, 3
  br i1 %v27, label %b12, label %b13
b12:
  ret i64 0
b13:
  %v28 = getelementptr i8, ptr %q, i32 -264
  br i1 %v5, label %b14, label %b15
b14:
  br label %b15
b15:
  %v29 = phi ptr [ %v28, %b13 ], [ %p, %b14 ]
  store i32 0, ptr %v29, align 2
  br label %b16
b16:
  %v30 = phi i64 [ 0, %b9 ], [ %v26, %b10 ], [ 0, %b15 ]
  %v31 = getelementptr i8, ptr %v23, i32 -2
  store i32 %v2, ptr %v31, align 4
  %v32 = getelementptr i8, ptr %q, i32 -253
  store i8 0, ptr %v32, align 1
  store [1 x i8] [i8 52], ptr %v32, align 1
  %v33 = trunc i32 %v22 to i8
  call void @llvm.memset.p0.i32(ptr align 16 %v21, i8 %v33, i32 4, i1 false)
  %v34 = getelementptr i8, ptr %v32, i32 -11
  call void @llvm.memcpy.p0.p0.i32(ptr align 4 %v34, ptr %v21, i32 4, i1 false)
  %v35 = icmp ne i32 %v6, 0
  br i1 %v35, label %b17, label %b18
b17:
  store i32 %v22, ptr %v20, align 2
  br label %b19
b18:
  store i32 1640090013, ptr %v20, align 2
  br label %b19
b19:
  %v36 = icmp eq i32 %v22, 0
  %v37 = select i1 %v36, i32 13, i32 15
  call void @llvm.memcpy.p0.p0.i32(ptr align 4 noundef dereferenceable(15) %v34, ptr align 2 %p, i32 %v37, i1 false)
  tail call void @llvm.memset.p0.i32(ptr align 4 %v34, i8 0, i32 %v37, i1 false)
  %v38 = call i32 @llvm.umin.i32(i32 %v6, i32 8)
  call void @llvm.memset.p0.i32(ptr dereferenceable(8) %v31, i8 %v7, i32 %v38, i1 false)
  call void @llvm.memset.p0.i32(ptr align 4 %v31, i8 -76, i32 8, i1 false)
  %v39 = getelementptr i8, ptr %p, i32 32772
  store i32 -1, ptr %v39, align 2
  %v40 = getelementptr i8, ptr %p, i32 4
  store i32 1499027801, ptr %v40, align 2
  ret i64 %v30
}

declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
declare void @llvm.memmove.p0.p0.i32(ptr, ptr, i32, i1)
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
declare i32 @llvm.umin.i32(i32, i32)
