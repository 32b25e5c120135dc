; A store through a pointer shows that it is not null, unless null is valid.

define i1 @src(ptr noundef %p) {
  store i8 0, ptr %p
  %is.null = icmp eq ptr %p, null
  ret i1 %is.null
}

define i1 @tgt(ptr noundef %p) {
  store i8 0, ptr %p
  ret i1 false
}
