; a = 0x7F80 (a half NaN, a bfloat infinity): src returns a NaN, tgt poison
define i16 @src(i16 %a)  {
e:
%x = bitcast i16 %a to half
br label %n
n:
%s = phi ninf half [%x, %e]
%r = bitcast half %s to i16
ret i16 %r
}
define i16 @tgt(i16 %a)  {
e:
%x = bitcast i16 %a to bfloat
br label %n
n:
%s = phi ninf bfloat [%x, %e]
%r = bitcast bfloat %s to i16
ret i16 %r
}
