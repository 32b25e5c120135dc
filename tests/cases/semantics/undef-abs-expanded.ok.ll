; The expansion tests one pick and returns another.

define i16 @src() {
  %x = select i1 undef, i16 -9, i16 9
  %r = call i16 @llvm.abs.i16(i16 %x, i1 false)
  ret i16 %r
}

define i16 @tgt() {
  ret i16 9
}
