; A remainder of undef may be any number below the divisor, and no other.

define i32 @src() {
  %x = urem i32 undef, 5
  ret i32 %x
}

define i32 @tgt() {
  ret i32 4
}
