; `noundef` on an intrinsic's result makes poison undefined.

define i8 @src(i8 noundef %a) {
  %count = call i8 @llvm.ctpop.i8(i8 %a)
  ret i8 %count
}

define i8 @tgt(i8 noundef %a) {
  %count = call noundef i8 @llvm.ctpop.i8(i8 %a)
  ret i8 %count
}
