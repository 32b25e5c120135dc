; triple: x86_64; flags: ; wrong in: 16 19 22; right in: 14
; Comparisons of neighbouring fields become one memcmp, whose length leaves out a field of four bits.
define i1 @f(ptr dereferenceable(4) %a, ptr dereferenceable(4) %b) {
entry:
  %a0 = load i16, ptr %a, align 1
  %b0 = load i16, ptr %b, align 1
  %first = icmp eq i16 %a0, %b0
  br i1 %first, label %next, label %done
next:
  %pa = getelementptr i8, ptr %a, i64 2
  %a1 = load i4, ptr %pa, align 1
  %pb = getelementptr i8, ptr %b, i64 2
  %b1 = load i4, ptr %pb, align 1
  %second = icmp eq i4 %a1, %b1
  br label %done
done:
  %same = phi i1 [ false, %entry ], [ %second, %next ]
  ret i1 %same
}
