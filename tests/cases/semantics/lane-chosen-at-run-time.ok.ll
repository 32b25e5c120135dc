; A lane that is inserted comes back from the same index.

define i8 @src(<4 x i8> %v, i8 %x, i2 noundef %i, i2 noundef %j) {
  %with = insertelement <4 x i8> %v, i8 %x, i2 %i
  %back = extractelement <4 x i8> %with, i2 %i
  ret i8 %back
}

define i8 @tgt(<4 x i8> %v, i8 %x, i2 noundef %i, i2 noundef %j) {
  ret i8 %x
}
