; Each turn overwrites its own element, and not the next turn's.

define void @src(ptr %p, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %here = getelementptr i32, ptr %p, i64 %i
  %there = getelementptr i32, ptr %p, i64 %i
  store i32 1, ptr %there
  store i32 2, ptr %here
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @tgt(ptr %p, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %here = getelementptr i32, ptr %p, i64 %i
  %there = getelementptr i32, ptr %p, i64 %i
  store i32 2, ptr %here
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
