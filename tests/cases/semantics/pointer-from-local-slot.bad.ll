; A pointer loaded from a local slot can name another local, so a load through that one is not known.

define i32 @src(i32 %k) {
  %a = alloca i32
  %slot = alloca ptr
  store ptr %a, ptr %slot
  %x = load ptr, ptr %slot
  store i32 1, ptr %a
  store i32 2, ptr %x
  %v = load i32, ptr %a
  %m = mul i32 %k, 2654435761
  %c = icmp eq i32 %m, 305419897
  %r = select i1 %c, i32 %v, i32 0
  ret i32 %r
}
define i32 @tgt(i32 %k) {
  %a = alloca i32
  %slot = alloca ptr
  %x = load ptr, ptr %slot
  %m = mul i32 %k, 2654435761
  %c = icmp eq i32 %m, 305419897
  %r = select i1 %c, i32 1, i32 0
  ret i32 %r
}
