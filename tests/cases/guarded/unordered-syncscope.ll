; another thread loads p atomically: tgt is atomic only within its thread. LangRef, syncscope("singlethread")
define i32 @src(ptr %p)  {
e:
store atomic i32 1, ptr %p  unordered, align 4
ret i32 0
}
define i32 @tgt(ptr %p)  {
e:
store atomic i32 1, ptr %p syncscope("singlethread") unordered, align 4
ret i32 0
}
