; triple: aarch64; flags: -global-isel; wrong in: 14 16 19 22; right in: none
; A volatile store is dropped because its value is undef.
define void @f(ptr %port) {
  store volatile i64 undef, ptr %port, align 8
  ret void
}
