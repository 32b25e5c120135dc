; @h frees the block in @G, which a nofree function may do with its own: src is defined, tgt is not
declare ptr @malloc(i64)
declare void @h()
@G = global ptr null

define void @src() nofree {
e:
  %m = call ptr @malloc(i64 4)
  store ptr %m, ptr @G
  call void @h()
  ret void
}

define void @tgt() nofree {
e:
  %m = call ptr @malloc(i64 4)
  store ptr %m, ptr @G
  call void @h() nofree
  ret void
}
