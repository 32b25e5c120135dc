; triple: x86_64; flags: ; wrong in: 14 16 19 22; right in: none
; The store is dropped, and the load still takes the spare bit for cleared, so the result may exceed 127.
define i64 @f(i1 %resets, ptr %p) {
entry:
  br i1 %resets, label %reset, label %done
reset:
  store i7 undef, ptr %p, align 1
  br label %done
done:
  %v = load i7, ptr %p, align 1
  %r = zext i7 %v to i64
  ret i64 %r
}
