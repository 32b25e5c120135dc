; An unsigned sum that saturates is no less than its operands, and a signed one may be.

define i1 @src(i8 noundef %a, i8 noundef %b) {
  %sum = call i8 @llvm.sadd.sat.i8(i8 %a, i8 %b)
  %grew = icmp uge i8 %sum, %a
  ret i1 %grew
}

define i1 @tgt(i8 noundef %a, i8 noundef %b) {
  ret i1 true
}
