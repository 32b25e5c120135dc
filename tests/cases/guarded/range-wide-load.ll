; *p = 10: src returns 10, tgt poison
!0 = !{i256 0, i256 10}

define i256 @src(ptr %p) {
e:
  %a = load i256, ptr %p, !range !0
  %b = load i256, ptr %p
  ret i256 %b
}

define i256 @tgt(ptr %p) {
e:
  %a = load i256, ptr %p, !range !0
  ret i256 %a
}
