; any valid p: tgt is UB. LangRef initializes, of a byte not yet marked: "If the byte is stored with a volatile or atomic write, the behavior is undefined"
define void @src(ptr initializes((0, 4)) %p, ptr %q)  {
e:
%v = load i32, ptr %p
store i32 %v, ptr %p
store volatile i32 7, ptr %p
ret void
}
define void @tgt(ptr initializes((0, 4)) %p, ptr %q)  {
e:
store volatile i32 7, ptr %p
ret void
}
