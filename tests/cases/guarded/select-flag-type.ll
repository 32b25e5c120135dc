; c = true, a = 0x7F80 (a half NaN, a bfloat infinity): src returns a NaN, tgt poison
define i16 @src(i1 %c, i16 %a, i16 %b)  {
e:
%x = bitcast i16 %a to half
%y = bitcast i16 %b to half
%s = select ninf i1 %c, half %x, half %y
%r = bitcast half %s to i16
ret i16 %r
}
define i16 @tgt(i1 %c, i16 %a, i16 %b)  {
e:
%x = bitcast i16 %a to bfloat
%y = bitcast i16 %b to bfloat
%s = select ninf i1 %c, bfloat %x, bfloat %y
%r = bitcast bfloat %s to i16
ret i16 %r
}
