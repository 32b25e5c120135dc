; n = 1, and the local lies at address 0 of space 5: src returns true, tgt false
target datalayout = "A5"
declare void @f(ptr addrspace(5))

define i1 @src(i64 noundef %n) {
e:
  %s = icmp sgt i64 %n, 0
  call void @llvm.assume(i1 %s)
  %a = alloca i8, i64 %n, addrspace(5)
  call void @f(ptr addrspace(5) %a)
  %c = icmp eq ptr addrspace(5) %a, null
  ret i1 %c
}

define i1 @tgt(i64 noundef %n) {
e:
  %a = alloca i8, i64 %n, addrspace(5)
  call void @f(ptr addrspace(5) %a)
  %c = icmp eq ptr addrspace(5) %a, null
  ret i1 false
}
