; Each use of a value that is computed from undef picks anew, so 1 + 0 * 2 is possible.
declare void @use(i64)

define void @src() {
  %b = and i64 undef, 1
  %x = mul i64 %b, 3
  call void @use(i64 %x)
  ret void
}

define void @tgt() {
  %b = and i64 undef, 1
  %t = shl i64 %b, 1
  %x = add i64 %t, %b
  call void @use(i64 %x)
  ret void
}
