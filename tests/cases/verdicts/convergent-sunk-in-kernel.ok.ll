; All threads of a kernel have the same arguments, and go the same way.
declare i32 @vote(i32) convergent nounwind willreturn memory(none)

define amdgpu_kernel void @src(i32 noundef %id, i32 %x, ptr %p) {
  %v = call i32 @vote(i32 %x)
  %c = icmp eq i32 %id, 31
  br i1 %c, label %a, label %b
a:
  store i32 %v, ptr %p
  ret void
b:
  ret void
}

define amdgpu_kernel void @tgt(i32 noundef %id, i32 %x, ptr %p) {
  %c = icmp eq i32 %id, 31
  br i1 %c, label %a, label %b
a:
  %v = call i32 @vote(i32 %x)
  store i32 %v, ptr %p
  ret void
b:
  ret void
}
