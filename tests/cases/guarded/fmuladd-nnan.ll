; a = b = 1 + 2^-12, c = -(1 + 2^-11), p and q apart: src stores one value twice; tgt may store 2^-24 (fused) and 0 (not fused)

define void @src(float noundef %a, float noundef %b, float noundef %c, ptr %p, ptr %q) {
e:
  %x = call nnan float @llvm.fmuladd.f32(float %a, float %b, float %c)
  store float %x, ptr %p
  store float %x, ptr %q
  ret void
}

define void @tgt(float noundef %a, float noundef %b, float noundef %c, ptr %p, ptr %q) {
e:
  %x = call nnan float @llvm.fmuladd.f32(float %a, float %b, float %c)
  %y = call nnan float @llvm.fmuladd.f32(float %a, float %b, float %c)
  store float %x, ptr %p
  store float %y, ptr %q
  ret void
}
