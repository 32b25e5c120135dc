; A local that has changed since the setjmp is indeterminate after the jump.
declare i32 @sigsetjmp(ptr, i32) returns_twice
declare void @work()
declare void @siglongjmp(ptr, i32) noreturn

define i32 @src(ptr %env) {
  %m = alloca i32
  store i32 0, ptr %m
  %j = call i32 @sigsetjmp(ptr %env, i32 0)
  %c = icmp eq i32 %j, 0
  br i1 %c, label %first, label %again
first:
  store i32 1, ptr %m
  call void @work()
  store i32 2, ptr %m
  ret i32 5
again:
  %v = load i32, ptr %m
  ret i32 %v
}

define i32 @tgt(ptr %env) {
  %m = alloca i32
  store i32 0, ptr %m
  %j = call i32 @sigsetjmp(ptr %env, i32 0)
  %c = icmp eq i32 %j, 0
  br i1 %c, label %first, label %again
first:
  call void @work()
  store i32 2, ptr %m
  ret i32 5
again:
  %v = load i32, ptr %m
  ret i32 %v
}
