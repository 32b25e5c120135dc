; One fence does for all the turns of the inner loop.

define void @src(ptr %p, ptr %q, i32 noundef %n) {
e:
  br label %o
o:
  %k = phi i1 [ true, %e ], [ false, %x ]
  store atomic i8 0, ptr %p monotonic, align 1
  br label %h
h:
  %i = phi i32 [ 0, %o ], [ %j, %b ]
  %c = icmp ult i32 %i, %n
  br i1 %c, label %b, label %x
b:
  fence acquire
  %j = add i32 %i, 1
  br label %h
x:
  br i1 %k, label %o, label %z
z:
  ret void
}

define void @tgt(ptr %p, ptr %q, i32 noundef %n) {
e:
  br label %o
o:
  %k = phi i1 [ true, %e ], [ false, %x ]
  store atomic i8 0, ptr %p monotonic, align 1
  fence acquire
  br label %h
h:
  %i = phi i32 [ 0, %o ], [ %j, %b ]
  %c = icmp ult i32 %i, %n
  br i1 %c, label %b, label %x
b:
  %j = add i32 %i, 1
  br label %h
x:
  br i1 %k, label %o, label %z
z:
  ret void
}
