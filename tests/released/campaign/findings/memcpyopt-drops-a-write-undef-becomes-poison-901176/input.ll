target datalayout = "E-p:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

@g32 = global [8 x i8] zeroinitializer, align 1

define void @f49(ptr %p, ptr %q, ptr %r, i8 %v3, i8 %v4, i16 %v5) {
b6:
  %v7 = alloca [16 x i8], align 1
  %v8 = alloca [8 x i8], align 1
  %v9 = alloca [8 x i8], align 1
  call void @llvm.lifetime.start.p0(ptr %v7)
  call void @llvm.memcpy.p0.p0.i64(ptr %v7, ptr %r, i64 0, i1 false)
  %v10 = getelementptr i8, ptr %p, i64 5
  store i64 -6799976246779207263, ptr %v10, align 1, !alias.scope !2, !noalias !4
  %v11 = getelementptr inbounds i8, ptr %v10, i64 -2
  store i16 -24416, ptr %v11, align 1, !alias.scope !2, !noalias !4
  %v12 = getelementptr inbounds i8, ptr %p, i64 2
  store i8 -96, ptr %v12, align 1, !alias.scope !2, !noalias !4
  call void @llvm.memset.p0.i64(ptr %p, i8 -96, i64 2, i1 false)
  %v13 = getelementptr i8, ptr %v12, i64 2
  call void @llvm.memcpy.p0.p0.i64(ptr %v13, ptr %v7, i64 16, i1 false)
  %v14 = getelementptr i8, ptr %p, i64 12
  store i8 %v3, ptr %v14, align 1, !alias.scope !2, !noalias !4
  call void @llvm.memset.p0.i64(ptr %v12, i8 80, i64 12, i1 false)
  store i8 %v4, ptr %v12, align 1, !alias.scope !2, !noalias !4
  store i8 %v3, ptr %v12, align 1, !alias.scope !2, !noalias !4
  store i16 %v5, ptr %v14, align 1, !alias.scope !2, !noalias !4
  store i8 %v3, ptr %v14, align 1, !alias.scope !2, !noalias !4
  %v15 = getelementptr inbounds i8, ptr %p, i64 13
  store i8 0, ptr %v15, align 1, !alias.scope !2, !noalias !4
  %v16 = getelementptr inbounds i8, ptr @g32, i64 1
  call void @llvm.memset.p0.i64(ptr %v16, i8 0, i64 2, i1 false), !tbaa !8
  %v17 = load i32, ptr @g32, align 1, !tbaa !8
  %v18 = getelementptr inbounds i8, ptr %q, i64 8
  store i32 %v17, ptr %v18, align 1, !tbaa !10, !alias.scope !2, !noalias !4
  store i32 0, ptr @g32, align 1
  call void @llvm.lifetime.start.p0(ptr %v8)
  call void @llvm.lifetime.start.p0(ptr %v9)
  %v19 = zext i32 %v17 to i64
  store i64 %v19, ptr %v8, align 1, !tbaa !10, !alias.scope !4, !noalias !2
  call void @llvm.memcpy.p0.p0.i64(ptr %v9, ptr %v8, i64 8, i1 false), !tbaa !10, !alias.scope !4, !noalias !2
  %v20 = load i64, ptr %v9, align 1, !tbaa !10, !alias.scope !4, !noalias !2
  %v21 = getelementptr inbounds i8, ptr %r, i64 8
  store i64 %v20, ptr %v21, align 1, !tbaa !10, !alias.scope !4, !noalias !2
  call void @llvm.lifetime.end.p0(ptr %v9)
  call void @llvm.lifetime.end.p0(ptr %v8)
  call void @llvm.lifetime.end.p0(ptr %v7)
  ret void
}

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.lifetime.end.p0(ptr)

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
!3 = distinct !{!3, !0}
!4 = !{!3}
!5 = !{!"types"}
!6 = !{!"char", !5, i64 0}
!7 = !{!"int", !6, i64 0}
!8 = !{!7, !7, i64 0}
!9 = !{!"real", !6, i64 0}
!10 = !{!9, !9, i64 0}
