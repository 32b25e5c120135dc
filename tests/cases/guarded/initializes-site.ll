; *p is poison on entry and f writes nothing: src leaves undef, tgt poison. LangRef initializes: "write an undef value to all bytes that ... have not been marked"
declare void @f(ptr) memory(argmem: readwrite) nounwind
define void @src(ptr %p)  {
e:
store i32 1, ptr %p
call void @f(ptr initializes((0,4)) %p)
ret void
}
define void @tgt(ptr %p)  {
e:
call void @f(ptr %p)
ret void
}
