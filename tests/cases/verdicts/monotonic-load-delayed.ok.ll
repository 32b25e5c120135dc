; A monotonic load may be made after an acquire of other bytes.
define void @src(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  %a = load atomic i8, ptr %p monotonic, align 1
  %b = load atomic i8, ptr %q monotonic, align 1
  %c = load atomic i8, ptr %p acquire, align 1
  %d = load atomic i8, ptr %q acquire, align 1
  ret void
}

define void @tgt(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  %a = load atomic i8, ptr %p monotonic, align 1
  %c = load atomic i8, ptr %p acquire, align 1
  %b = load atomic i8, ptr %q monotonic, align 1
  %d = load atomic i8, ptr %q acquire, align 1
  ret void
}
