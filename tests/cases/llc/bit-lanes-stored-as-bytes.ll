; triple: aarch64; flags: -global-isel; wrong in: 14 16 19; right in: 22
; Each lane is stored as a whole byte, over its neighbours.
define void @f(ptr %p, <24 x i1> %lanes) {
  store <24 x i1> %lanes, ptr %p, align 1
  ret void
}
