; p == q: src leaves 7, tgt undef. LangRef initializes: "if the function returns normally, write an undef value to all bytes that are part of the range and have not been marked"
define void @src(ptr initializes((0, 4)) %p, ptr %q)  {
e:
%v = load i32, ptr %p
store i32 %v, ptr %p
store i32 7, ptr %q
ret void
}
define void @tgt(ptr initializes((0, 4)) %p, ptr %q)  {
e:
store i32 7, ptr %q
ret void
}
