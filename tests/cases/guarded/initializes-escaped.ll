; h writes *g with an atomic store; needs h to know the pointer. LangRef initializes: "If the byte is stored with a volatile or atomic write, the behavior is undefined"
@g = global ptr null
declare void @h() memory(write) nounwind willreturn
define void @src(ptr initializes((0,4)) %p)  {
e:
store i32 0, ptr %p
store ptr %p, ptr @g
call void @h()
store i32 1, ptr %p
ret void
}
define void @tgt(ptr initializes((0,4)) %p)  {
e:
store ptr %p, ptr @g
call void @h()
store i32 1, ptr %p
ret void
}
