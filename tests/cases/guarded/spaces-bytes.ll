; p and q are address 0 of two separate memories that hold 1 and 2: src gives 1, tgt 2. LangRef: "The semantics of non-zero address spaces are target-specific"
define i8 @src(ptr addrspace(1) noundef %p, ptr addrspace(2) noundef %q)  {
e:
%a = load i8, ptr addrspace(1) %p
%b = load i8, ptr addrspace(2) %q
%c = icmp eq ptr addrspace(1) %p, null
%d = icmp eq ptr addrspace(2) %q, null
%z = and i1 %c, %d
br i1 %z, label %y, label %n
n:
ret i8 0
y:
ret i8 %a
}
define i8 @tgt(ptr addrspace(1) noundef %p, ptr addrspace(2) noundef %q)  {
e:
%a = load i8, ptr addrspace(1) %p
%b = load i8, ptr addrspace(2) %q
%c = icmp eq ptr addrspace(1) %p, null
%d = icmp eq ptr addrspace(2) %q, null
%z = and i1 %c, %d
br i1 %z, label %y, label %n
n:
ret i8 0
y:
ret i8 %b
}
