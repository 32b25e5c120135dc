; The expansion tests one pick and returns another.

define i16 @src() {
  %x = select i1 undef, i16 -9, i16 9
  %r = call i16 @llvm.abs.i16(i16 %x, i1 false)
  ret i16 %r
}

define i16 @tgt() {
  %x = select i1 undef, i16 -9, i16 9
  %n = sub i16 0, %x
  %c = icmp slt i16 %x, 0
  %r = select i1 %c, i16 %n, i16 %x
  ret i16 %r
}
