; f returns 10: src returns 10, tgt poison
!0 = !{i256 0, i256 10}
declare i256 @f() memory(none)

define i256 @src() {
e:
  %a = call i256 @f(), !range !0
  %b = call i256 @f()
  ret i256 %b
}

define i256 @tgt() {
e:
  %a = call i256 @f(), !range !0
  ret i256 %a
}
