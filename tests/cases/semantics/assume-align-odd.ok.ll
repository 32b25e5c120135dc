; An alignment that is no power of two admits only null.

define i1 @src(ptr %p, i1 %c) {
  %a = select i1 %c, i64 12, i64 16
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 %a) ]
  %n = icmp ne ptr %p, null
  %r = and i1 %n, %c
  ret i1 %r
}

define i1 @tgt(ptr %p, i1 %c) {
  ret i1 false
}
