; One poison byte makes a whole scalar poison, but only its own lane of a vector.

define i8 @src(ptr dereferenceable(2) %p) {
  %v = load i8, ptr %p, align 1
  ret i8 %v
}

define i8 @tgt(ptr dereferenceable(2) %p) {
  %both = load <2 x i8>, ptr %p, align 1
  %v = extractelement <2 x i8> %both, i32 0
  ret i8 %v
}
