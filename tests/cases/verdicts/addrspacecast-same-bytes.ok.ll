; A cast pointer reaches the bytes that its operand does.

define i32 @src(ptr addrspace(1) %p) {
  %r = addrspacecast ptr addrspace(1) %p to ptr
  store i32 1, ptr addrspace(1) %p
  store i32 2, ptr %r
  %v = load i32, ptr addrspace(1) %p
  ret i32 %v
}

define i32 @tgt(ptr addrspace(1) %p) {
  store i32 2, ptr addrspace(1) %p
  ret i32 2
}
