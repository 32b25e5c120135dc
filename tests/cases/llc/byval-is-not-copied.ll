; triple: s390x; flags: ; wrong in: 14 16 19 22; right in: none
; Neither the caller nor the function copies the argument, so the store reaches the caller's bytes.
define void @f(ptr byval([32 x i8]) %own) {
  store i8 0, ptr %own, align 1
  ret void
}
