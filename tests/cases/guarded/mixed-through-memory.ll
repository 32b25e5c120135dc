; no input: src returns 1 or 2; the two uses in tgt may pick 1 and 2, and give 3

define i8 @src() {
e:
  %u = and i8 undef, 1
  %m = add i8 %u, 1
  ret i8 %m
}

define i8 @tgt() {
e:
  %t = alloca i8
  %u = and i8 undef, 1
  %m = add i8 %u, 1
  store i8 %m, ptr %t
  %v = load <1 x i8>, ptr %t
  %x = extractelement <1 x i8> %v, i32 0
  %o = or i8 %x, %x
  ret i8 %o
}
