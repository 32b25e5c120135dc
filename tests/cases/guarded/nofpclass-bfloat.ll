; x = 0x7F80 (a half NaN, a bfloat infinity): tgt passes poison to noundef
declare void @g(half)
declare void @h(bfloat)

define void @src(i16 noundef %x) {
e:
  %h = bitcast i16 %x to half
  call void @g(half noundef nofpclass(inf) %h)
  %b = bitcast i16 %x to bfloat
  call void @h(bfloat %b)
  ret void
}

define void @tgt(i16 noundef %x) {
e:
  %h = bitcast i16 %x to half
  call void @g(half noundef nofpclass(inf) %h)
  %b = bitcast i16 %x to bfloat
  call void @h(bfloat noundef nofpclass(inf) %b)
  ret void
}
