; c true, @inc does a seq_cst atomicrmw on p: src synchronises for ever, tgt returns 0
declare void @inc(ptr captures(none)) nounwind willreturn memory(argmem: readwrite)

define i32 @src(ptr noundef %p, i1 noundef %c) mustprogress {
e:
  br i1 %c, label %l, label %x
l:
  call void @inc(ptr %p)
  br label %l
x:
  ret i32 0
}

define i32 @tgt(ptr noundef %p, i1 noundef %c) mustprogress {
e:
  ret i32 0
}
