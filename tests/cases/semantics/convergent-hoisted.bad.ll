; Threads that take the other way now join the call.
declare i32 @vote(i32) convergent nounwind willreturn memory(none)

define i32 @src(i32 noundef %id, i32 %x) {
  %c = icmp eq i32 %id, 31
  br i1 %c, label %a, label %b
a:
  %v = call i32 @vote(i32 %x)
  ret i32 %v
b:
  ret i32 0
}

define i32 @tgt(i32 noundef %id, i32 %x) {
  %v = call i32 @vote(i32 %x)
  %c = icmp eq i32 %id, 31
  br i1 %c, label %a, label %b
a:
  ret i32 %v
b:
  ret i32 0
}
