; triple: aarch64; flags: -global-isel; wrong in: 14 16 19 22; right in: none
; Two of the stores become one at offset zero, and the bytes at offset eight are never written.
define i8 @f(ptr %p) {
  store i32 0, ptr %p, align 1
  %second = getelementptr i8, ptr %p, i64 4
  store i32 0, ptr %second, align 1
  %v = load i8, ptr %second, align 1
  %eight = shl i64 2, 2
  %third = getelementptr i8, ptr %p, i64 %eight
  store i32 0, ptr %third, align 1
  ret i8 %v
}
