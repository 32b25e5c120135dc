; n = 0, and a (dead) has the address of b: src returns 5, tgt loads from the dead a and returns poison
declare void @k(ptr,ptr)

define i32 @src(ptr noundef %p, ptr noundef %q, i32 %x, i64 noundef %n) {
e:
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  store i32 5, ptr %b
  %t = icmp eq i64 %n, 0
  %s = select i1 %t, ptr %a, ptr %b
  %u = load i32, ptr %s
  %c = icmp eq ptr %s, %b
  %r = select i1 %c, i32 5, i32 0
  call void @k(ptr %a, ptr %b)
  ret i32 %r
}

define i32 @tgt(ptr noundef %p, ptr noundef %q, i32 %x, i64 noundef %n) {
e:
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  store i32 5, ptr %b
  %t = icmp eq i64 %n, 0
  %s = select i1 %t, ptr %a, ptr %b
  %u = load i32, ptr %s
  %c = icmp eq ptr %s, %b
  %r = select i1 %c, i32 %u, i32 0
  call void @k(ptr %a, ptr %b)
  ret i32 %r
}
