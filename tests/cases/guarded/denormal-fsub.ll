; a = -0.0, b = the least positive subnormal: src returns -0.0, tgt +0.0
define float @src(float noundef %a, float noundef %b) "denormal-fp-math"="positive-zero,positive-zero" {
e:
%r = fsub float %a, %b
ret float %r
}
define float @tgt(float noundef %a, float noundef %b) "denormal-fp-math"="positive-zero,positive-zero" {
e:
%n = fneg float %b
%r = fadd float %a, %n
ret float %r
}
