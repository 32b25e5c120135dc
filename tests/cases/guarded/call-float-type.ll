; a = 0x7F80: tgt passes poison, through another function type
define void @src(ptr %p, i16 %a)  {
e:
%x = bitcast i16 %a to half
call void %p(half nofpclass(inf) %x)
ret void
}
define void @tgt(ptr %p, i16 %a)  {
e:
%x = bitcast i16 %a to bfloat
call void %p(bfloat nofpclass(inf) %x)
ret void
}
