; triple: x86_64; flags: ; wrong in: 19 22; right in: 14 16
; Instruction selection dies on a nontemporal load of one byte that it could fold.
define i8 @f(ptr %p, i8 %x) {
  %v = load i8, ptr %p, align 1, !nontemporal !0
  %r = add i8 %v, %x
  ret i8 %r
}
!0 = !{i32 1}
