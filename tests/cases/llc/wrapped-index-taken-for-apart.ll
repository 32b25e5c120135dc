; triple: aarch64; flags: ; wrong in: 14 16; right in: 19 22
; The offset can wrap to zero, and the scheduler moves the load ahead of the store.
define i8 @f(ptr %p, i64 %k) {
  store i8 0, ptr %p, align 1
  %high = or i64 %k, 288230376151711744
  %offset = shl i64 %high, 7
  %any = getelementptr i8, ptr %p, i64 %offset
  %r = load i8, ptr %any, align 1
  ret i8 %r
}
