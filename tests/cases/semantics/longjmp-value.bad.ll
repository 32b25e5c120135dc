; The second return gives what longjmp was given.
declare i32 @sigsetjmp(ptr, i32) returns_twice
declare void @work()
declare void @siglongjmp(ptr, i32) noreturn

define i32 @src(ptr %env, ptr noalias %m) {
  store i32 0, ptr %m
  %j = call i32 @sigsetjmp(ptr %env, i32 0)
  %c = icmp eq i32 %j, 0
  br i1 %c, label %first, label %again
first:
  store i32 1, ptr %m
  call void @siglongjmp(ptr %env, i32 7)
  unreachable
again:
  %v = load i32, ptr %m
  %r = add i32 %v, %j
  ret i32 %r
}

define i32 @tgt(ptr %env, ptr noalias %m) {
  store i32 0, ptr %m
  %j = call i32 @sigsetjmp(ptr %env, i32 0)
  %c = icmp eq i32 %j, 0
  br i1 %c, label %first, label %again
first:
  store i32 1, ptr %m
  call void @siglongjmp(ptr %env, i32 7)
  unreachable
again:
  ret i32 %j
}
