; f(p) = freeze (load p): src returns 0, tgt -1
declare noundef i32 @f(ptr byval(i32)) memory(argmem: read) nounwind nosync
@A = constant i32 1
@B = constant i32 2

define i32 @src() {
e:
  %t = alloca i32
  %a = call i32 @f(ptr byval(i32) %t)
  %b = call i32 @f(ptr byval(i32) %t)
  ret i32 0
}

define i32 @tgt() {
e:
  %a = call i32 @f(ptr byval(i32) @A)
  %b = call i32 @f(ptr byval(i32) @B)
  %d = sub i32 %a, %b
  ret i32 %d
}
