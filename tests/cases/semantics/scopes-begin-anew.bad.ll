; A scope's declaration starts it anew, so it says nothing of accesses on both sides of that.

define i32 @src(ptr %p, ptr %q, i1 noundef %twice) {
entry:
  br label %loop
loop:
  %second = phi i1 [ false, %entry ], [ true, %write ]
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  br i1 %second, label %read, label %write
write:
  store i32 1, ptr %p, !alias.scope !2
  br label %loop
read:
  %v = load i32, ptr %q, !noalias !2
  store i32 2, ptr %p
  ret i32 %v
}

define i32 @tgt(ptr %p, ptr %q, i1 noundef %twice) {
entry:
  br label %loop
loop:
  %second = phi i1 [ false, %entry ], [ true, %write ]
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  br i1 %second, label %read, label %write
write:
  br label %loop
read:
  %v = load i32, ptr %q, !noalias !2
  store i32 2, ptr %p
  ret i32 %v
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
