; p and q are address 0 of two separate memories, *q = 1: src gives 1, tgt 7. LangRef: "The semantics of non-zero address spaces are target-specific"; 0 is "only assumed to be non-dereferenceable in address space 0"
define i8 @src(ptr addrspace(1) noundef %p, ptr addrspace(2) noundef %q)  {
e:
%c = icmp eq ptr addrspace(1) %p, null
%d = icmp eq ptr addrspace(2) %q, null
%z = and i1 %c, %d
br i1 %z, label %y, label %n
n:
ret i8 0
y:
%o = load i8, ptr addrspace(2) %q
store i8 7, ptr addrspace(1) %p
%b = load i8, ptr addrspace(2) %q
ret i8 %b
}
define i8 @tgt(ptr addrspace(1) noundef %p, ptr addrspace(2) noundef %q)  {
e:
%c = icmp eq ptr addrspace(1) %p, null
%d = icmp eq ptr addrspace(2) %q, null
%z = and i1 %c, %d
br i1 %z, label %y, label %n
n:
ret i8 0
y:
%o = load i8, ptr addrspace(2) %q
store i8 7, ptr addrspace(1) %p
%b = load i8, ptr addrspace(2) %q
ret i8 7
}
