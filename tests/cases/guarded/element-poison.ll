; no input: a bytewise copy gives 1, tgt returns 9
define i8 @src()  {
e:
%p = alloca i64
%q = alloca i64
store i64 1, ptr %q
%h = getelementptr i8, ptr %q, i64 7
store i8 poison, ptr %h
call void @llvm.memcpy.element.unordered.atomic.p0.p0.i64(ptr align 8 %p, ptr align 8 %q, i64 8, i32 8)
%v = load i8, ptr %p
ret i8 %v
}
define i8 @tgt()  {
e:
ret i8 9
}
