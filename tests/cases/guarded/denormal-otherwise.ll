; a = the least positive subnormal: src returns it, tgt may return 0. The verdict is "otherwise proved", though no NaN is involved

define float @src(float noundef %a) "denormal-fp-math"="preserve-sign,preserve-sign" {
e:
  ret float %a
}

define float @tgt(float noundef %a) "denormal-fp-math"="preserve-sign,preserve-sign" {
e:
  %x = fmul float %a, 1.0
  ret float %x
}
