; A `range` that is added must hold.
declare void @take(i8)

define void @src(i8 %x) {
  %low = and i8 %x, 7
  call void @take(i8 %low)
  ret void
}

define void @tgt(i8 %x) {
  %low = and i8 %x, 7
  call void @take(i8 range(i8 0, 8) %low)
  ret void
}
