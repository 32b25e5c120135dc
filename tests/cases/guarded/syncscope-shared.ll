; another thread loads p atomically: src has no race, but the store of tgt is atomic only within its thread

define i32 @src(ptr %p) {
e:
  %x = load atomic i32, ptr %p syncscope("singlethread") unordered, align 4
  store atomic i32 1, ptr %p unordered, align 4
  ret i32 %x
}

define i32 @tgt(ptr %p) {
e:
  %x = load atomic i32, ptr %p syncscope("singlethread") unordered, align 4
  store atomic i32 1, ptr %p syncscope("singlethread") unordered, align 4
  ret i32 %x
}
