; triple: aarch64; flags: -global-isel; wrong in: 19 22; right in: 14 16
; The third byte of the first store becomes a pre-indexed store of four bytes.
define i24 @f(ptr %p) {
  store i24 0, ptr %p, align 1
  %v = load i24, ptr %p, align 1
  store i24 0, ptr %p, align 1
  ret i24 %v
}
