; any p: tgt publishes whether p is null, which its captures(none) forbids
@g = global ptr null
declare void @h(ptr)

define void @src(ptr captures(address_is_null) %p)  {
e:
%c = icmp eq ptr %p, null
store i1 %c, ptr @g
ret void
}
define void @tgt(ptr captures(none) %p)  {
e:
%c = icmp eq ptr %p, null
store i1 %c, ptr @g
%z = add i8 1, 1
ret void
}
