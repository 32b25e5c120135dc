; A local made in a loop is a new object each turn, so the next turn's store does not cover this one.
declare i1 @again(ptr)

define void @src() {
entry:
  br label %loop
loop:
  %t = alloca i32
  store i32 2, ptr %t
  store i32 1, ptr %t
  %more = call i1 @again(ptr %t)
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @tgt() {
entry:
  br label %loop
loop:
  %t = alloca i32
  store i32 1, ptr %t
  %more = call i1 @again(ptr %t)
  br i1 %more, label %loop, label %done
done:
  ret void
}
