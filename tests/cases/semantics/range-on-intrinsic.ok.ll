; A `range` on an intrinsic's result must hold too.

define i8 @src(i8 noundef %a) {
  %count = call i8 @llvm.ctpop.i8(i8 %a)
  ret i8 %count
}

define i8 @tgt(i8 noundef %a) {
  %count = call range(i8 0, 9) i8 @llvm.ctpop.i8(i8 %a)
  ret i8 %count
}
