; The fault of shift.c, among other code, for `storeproof reduce` to find.
define i32 @restart(ptr noundef %window, ptr noundef %state, i32 noundef %count) {
entry:
  %total = load i32, ptr %state, align 4
  %sum = add i32 %total, %count
  store i32 0, ptr %state, align 4
  store i32 %sum, ptr %state, align 4
  %full = icmp ugt i32 %sum, 24
  br i1 %full, label %shift, label %done

shift:
  %flags = getelementptr inbounds i8, ptr %state, i64 4
  store i8 1, ptr %flags, align 4
  call void @llvm.memset.p0.i64(ptr %window, i8 0, i64 24, i1 false)
  %next = getelementptr inbounds i8, ptr %window, i64 1
  call void @llvm.memmove.p0.p0.i64(ptr %window, ptr %next, i64 24, i1 false)
  %rest = sub i32 %sum, 24
  br label %done

done:
  %result = phi i32 [ %sum, %entry ], [ %rest, %shift ]
  ret i32 %result
}
