; f does a monotonic load of its argument while another thread stores to @A atomically: src returns a stored value, tgt undef
declare i32 @f(ptr captures(none)) memory(argmem: read) nounwind nosync
@A = global i32 1

define i32 @src() {
e:
  %a = call i32 @f(ptr @A)
  ret i32 %a
}

define i32 @tgt() {
e:
  %t = alloca i32
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr @A, i64 4, i1 false)
  %a = call i32 @f(ptr %t)
  ret i32 %a
}
