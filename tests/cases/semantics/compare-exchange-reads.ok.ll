; A compare-and-exchange reads its own bytes.

define i1 @src(ptr %p) {
  %next = getelementptr i8, ptr %p, i64 4
  store i32 1, ptr %p
  %pair = cmpxchg ptr %next, i32 1, i32 5 monotonic monotonic
  store i32 2, ptr %p
  %swapped = extractvalue { i32, i1 } %pair, 1
  ret i1 %swapped
}

define i1 @tgt(ptr %p) {
  %next = getelementptr i8, ptr %p, i64 4
  %pair = cmpxchg ptr %next, i32 1, i32 5 monotonic monotonic
  store i32 2, ptr %p
  %swapped = extractvalue { i32, i1 } %pair, 1
  ret i1 %swapped
}
