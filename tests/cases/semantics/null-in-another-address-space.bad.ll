; Null is an address like any other outside the default address space.

define i1 @src(ptr addrspace(1) noundef %p) {
  store i8 0, ptr addrspace(1) %p
  %is.null = icmp eq ptr addrspace(1) %p, null
  ret i1 %is.null
}

define i1 @tgt(ptr addrspace(1) noundef %p) {
  store i8 0, ptr addrspace(1) %p
  ret i1 false
}
