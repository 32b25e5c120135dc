; A callee that reads nothing may be called once in place of twice, between atomic stores too.
declare void @g() nounwind memory(write)

define void @src(ptr %p) {
entry:
  br label %again
again:
  call void @g()
  call void @g()
  store atomic i8 0, ptr %p release, align 1
  br label %again
}

define void @tgt(ptr %p) {
entry:
  br label %again
again:
  call void @g()
  store atomic i8 0, ptr %p release, align 1
  br label %again
}
