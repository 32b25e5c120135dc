; *p is poison: src returns a frozen value, tgt poison
@s = constant [4 x i8] c"xyzw"
declare i32 @memcmp(ptr,ptr,i64)

define i32 @src(ptr %p)  {
e:
%r = call i32 @memcmp(ptr %p, ptr @s, i64 4)
%v = load i32, ptr %p, align 1
%f = freeze i32 %v
ret i32 %f
}
define i32 @tgt(ptr %p)  {
e:
%v = load i32, ptr %p, align 1
ret i32 %v
}
