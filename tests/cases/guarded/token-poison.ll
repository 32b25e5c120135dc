; f(x) = freeze x: src returns 0, tgt -1
declare noundef i32 @f(i32) memory(none)

define i32 @src() {
e:
  %a = call i32 @f(i32 poison)
  %b = call i32 @f(i32 poison)
  ret i32 0
}

define i32 @tgt() {
e:
  %a = call i32 @f(i32 1)
  %b = call i32 @f(i32 2)
  %d = sub i32 %a, %b
  ret i32 %d
}
