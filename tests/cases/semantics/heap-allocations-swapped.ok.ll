; Two allocations may change places, but a store may not get ahead of the test for null.
declare noalias ptr @malloc(i64) nounwind willreturn allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"

define i1 @src() {
  %a = call ptr @malloc(i64 4)
  %b = call ptr @malloc(i64 4)
  %failed = icmp eq ptr %a, null
  br i1 %failed, label %no, label %yes
no:
  ret i1 false
yes:
  store i32 1, ptr %a
  ret i1 true
}

define i1 @tgt() {
  %b = call ptr @malloc(i64 4)
  %a = call ptr @malloc(i64 4)
  %failed = icmp eq ptr %a, null
  br i1 %failed, label %no, label %yes
no:
  ret i1 false
yes:
  store i32 1, ptr %a
  ret i1 true
}
