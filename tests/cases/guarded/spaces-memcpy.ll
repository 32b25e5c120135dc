; p = 0 and q = 4 in two separate memories: src gives true. LangRef: "The semantics of non-zero address spaces are target-specific"
define i1 @src(ptr addrspace(1) noundef %p, ptr addrspace(2) noundef %q)  {
e:
call void @llvm.memcpy.p1.p2.i64(ptr addrspace(1) %p, ptr addrspace(2) %q, i64 16, i1 false)
%g = getelementptr i8, ptr addrspace(2) %q, i64 -4
%c = icmp eq ptr addrspace(1) %p, null
%d = icmp eq ptr addrspace(2) %g, null
%z = and i1 %c, %d
ret i1 %z
}
define i1 @tgt(ptr addrspace(1) noundef %p, ptr addrspace(2) noundef %q)  {
e:
call void @llvm.memcpy.p1.p2.i64(ptr addrspace(1) %p, ptr addrspace(2) %q, i64 16, i1 false)
ret i1 false
}
