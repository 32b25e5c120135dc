; Where the loop does not run, the hoisted fence is an added one, and not the last.

define void @src(ptr %p, ptr %q, i32 noundef %n) {
e:
  br label %h
h:
  %i = phi i32 [ 0, %e ], [ %j, %b ]
  %c = icmp ult i32 %i, %n
  br i1 %c, label %b, label %x
b:
  fence release
  %j = add i32 %i, 1
  br label %h
x:
  store i32 1, ptr %q
  fence release
  store atomic i32 1, ptr %p monotonic, align 4
  ret void
}

define void @tgt(ptr %p, ptr %q, i32 noundef %n) {
e:
  fence release
  br label %h
h:
  %i = phi i32 [ 0, %e ], [ %j, %b ]
  %c = icmp ult i32 %i, %n
  br i1 %c, label %b, label %x
b:
  %j = add i32 %i, 1
  br label %h
x:
  store i32 1, ptr %q
  fence release
  store atomic i32 1, ptr %p monotonic, align 4
  ret void
}
