; no input: the first bytes differ, so src returns true; tgt returns false
@s = constant [4 x i8] c"xyzw"
declare i32 @memcmp(ptr,ptr,i64)

define i1 @src()  {
e:
%b = alloca [4 x i8]
store i8 97, ptr %b
%r = call i32 @memcmp(ptr %b, ptr @s, i64 4)
%c = icmp slt i32 %r, 0
ret i1 %c
}
define i1 @tgt()  {
e:
ret i1 false
}
