; No thread uses the result, so none can tell who has made the call.
declare i32 @vote(i32) convergent nounwind willreturn memory(none)

define i32 @src(i32 noundef %id, i32 %x) {
  %v = call i32 @vote(i32 %x)
  %c = icmp ult i32 %id, 0
  br i1 %c, label %a, label %b
a:
  ret i32 %v
b:
  ret i32 0
}

define i32 @tgt(i32 noundef %id, i32 %x) {
  %c = icmp ult i32 %id, 0
  br i1 %c, label %a, label %b
a:
  %v = call i32 @vote(i32 %x)
  ret i32 %v
b:
  ret i32 0
}
