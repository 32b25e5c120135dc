target datalayout = "e-p:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define i64 @f431(ptr align 16 noalias nonnull dereferenceable(32) writable dead_on_unwind %p, ptr noundef %q, i8 %v2, i32 noundef %v3, i16 %v4, i64 %v5, { i8, i16 } %v6, i1 %v7) {
b8:
  store i8 %v2, ptr %q, align 1, !tbaa !3, !alias.scope !6, !noalias !8
  store atomic i8 %v2, ptr %q seq_cst, align 1, !tbaa !3, !alias.scope !6, !noalias !8
  store i64 9108683831983909489, ptr %p, align 16, !tbaa !10
  store volatile i8 13, ptr %p, align 16, !tbaa !10
  %v11 = call i32 @callee28(ptr nonnull dereferenceable(16) %p, i32 %v3) nounwind nofree memory(none, argmem: readwrite, inaccessiblemem: readwrite)
  %v12 = zext i32 %v11 to i64
  %v13 = icmp eq i32 %v3, 3
  %v14 = select i1 %v13, i64 6, i64 15
  %v15 = getelementptr i8, ptr %p, i64 1
  store volatile [2 x i32] zeroinitializer, ptr %v15, align 1
  %v16 = getelementptr inbounds i8, ptr %p, i64 9
  store i32 -1441226331, ptr %v16, align 1, !tbaa !10
  %v17 = getelementptr i8, ptr %p, i64 13
  store i16 %v4, ptr %v17, align 1, !tbaa !10
  %v18 = getelementptr i8, ptr %p, i64 15
  store atomic i8 123, ptr %v18 release, align 1, !tbaa !10
  store i64 %v5, ptr %v15, align 1, !tbaa !10
  store volatile { i8, i16 } %v6, ptr %v16, align 1, !tbaa !10
  store i16 -1, ptr %v17, align 1, !tbaa !10
  store i8 -127, ptr %v18, align 1
  %v19 = getelementptr i8, ptr %p, i64 11
  store volatile i32 60, ptr %v19, align 1, !tbaa !10
  %v20 = getelementptr i8, ptr %p, i64 14
  store i8 43, ptr %v20, align 2, !tbaa !10
  %v21 = getelementptr inbounds i8, ptr %q, i64 10
  %v22 = load { i8, i8 }, ptr %v21, align 1, !tbaa !3, !alias.scope !6, !noalias !8
  %v23 = getelementptr i8, ptr %p, i64 12
  store volatile { i8, i8 } %v22, ptr %v23, align 4, !tbaa !10
  br i1 %v7, label %b9, label %b10
b9:
  store i64 -1, ptr %v20, align 2, !tbaa !10
  call void @callee29(i32 %v11) nounwind willreturn
  %v24 = getelementptr inbounds i8, ptr %p, i64 21
  store volatile i32 -1, ptr %v24, align 1, !tbaa !10
  ret i64 %v12
b10:
  ret i64 %v12
}

declare i32 @callee28(ptr, i32)
declare void @callee29(i32)

!0 = !{!"types"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!2, !2, i64 0}
!4 = distinct !{!4}
!5 = distinct !{!5, !4}
!6 = !{!5}
!7 = distinct !{!7, !4}
!8 = !{!7}
!9 = !{!"real", !1, i64 0}
!10 = !{!9, !9, i64 0}
