; With no release since the store, only a thread that races with it could have written.
@flag = global i32 0
@data = global i32 0

define i32 @src() {
  store i32 1, ptr @data
  %seen = load atomic i32, ptr @flag acquire, align 4
  %v = load i32, ptr @data
  ret i32 %v
}

define i32 @tgt() {
  store i32 1, ptr @data
  %seen = load atomic i32, ptr @flag acquire, align 4
  ret i32 1
}
