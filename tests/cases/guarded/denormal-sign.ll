; a = the least positive subnormal, b = 1.0: src returns -0.0, tgt +0.0
define float @src(float noundef %a, float noundef %b) "denormal-fp-math"="positive-zero,positive-zero" {
e:
%m = fmul float %a, %b
%r = fneg float %m
ret float %r
}
define float @tgt(float noundef %a, float noundef %b) "denormal-fp-math"="positive-zero,positive-zero" {
e:
%n = fneg float %a
%r = fmul float %n, %b
ret float %r
}
