; Prefix data ends where its function begins.
@g = global i8 0

define void @f() prefix { ptr, i32, i32 } { ptr @g, i32 5, i32 6 } {
  ret void
}

define i32 @src() {
  %p = getelementptr inbounds i8, ptr @f, i64 -8
  %v = load i32, ptr %p, align 1
  ret i32 %v
}

define i32 @tgt() {
  ret i32 5
}
