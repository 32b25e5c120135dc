; Calls on different kinds of the target's state may change places.
declare void @a()
declare void @b()

define void @src() {
  call void @a() nounwind willreturn memory(target_mem0: readwrite)
  call void @b() nounwind willreturn memory(target_mem1: readwrite)
  ret void
}

define void @tgt() {
  call void @b() nounwind willreturn memory(target_mem1: readwrite)
  call void @a() nounwind willreturn memory(target_mem0: readwrite)
  ret void
}
