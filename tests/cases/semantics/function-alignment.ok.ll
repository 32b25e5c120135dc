; A function's address is as aligned as its declaration says.
target datalayout = "Fn8"
declare void @g() align 16

define i64 @src() {
  %address = ptrtoint ptr @g to i64
  %low = and i64 %address, 15
  ret i64 %low
}

define i64 @tgt() {
  ret i64 0
}
