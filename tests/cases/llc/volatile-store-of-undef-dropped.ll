; triple: x86_64; flags: ; wrong in: 14 16 19; right in: 22
; A volatile store is dropped because its value is undef.
define void @f(ptr %port) {
  store volatile i64 undef, ptr %port, align 8
  ret void
}
