; any input, @f returns its argument's contents: src returns 1, tgt is undefined (after opt -passes=dse its store is gone)
declare i32 @f(ptr byval(i32))

define i32 @src() {
e:
  %t = alloca i32
  store i32 1, ptr %t
  %y = call i32 @f(ptr byval(i32) %t)
  ret i32 %y
}

define i32 @tgt() {
e:
  %t = alloca i32
  store i32 1, ptr %t
  %y = call i32 @f(ptr readnone byval(i32) %t)
  ret i32 %y
}
