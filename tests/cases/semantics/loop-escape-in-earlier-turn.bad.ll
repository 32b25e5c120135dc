; An escape late in one turn comes before the call early in the next.
declare i1 @again()
declare void @pass(ptr)

define void @src() {
entry:
  %t = alloca i32
  br label %loop
loop:
  store i32 1, ptr %t
  %more = call i1 @again()
  store i32 2, ptr %t
  call void @pass(ptr %t)
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @tgt() {
entry:
  %t = alloca i32
  br label %loop
loop:
  %more = call i1 @again()
  store i32 2, ptr %t
  call void @pass(ptr %t)
  br i1 %more, label %loop, label %done
done:
  ret void
}
