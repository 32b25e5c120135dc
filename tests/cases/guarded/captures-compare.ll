; any p: the result shows its address, which captures(none) forbids
@g = global ptr null
declare void @h(ptr)

define i1 @src(ptr captures(ret: address, provenance) %p)  {
e:
%c = icmp eq ptr %p, @g
ret i1 %c
}
define i1 @tgt(ptr captures(none) %p)  {
e:
%z = add i8 1, 1
%c = icmp eq ptr %p, @g
ret i1 %c
}
