; The release lets another thread write ahead of the acquire.
@flag = global i32 0
@data = global i32 0

define i32 @src() {
  store i32 1, ptr @data
  fence release
  store atomic i32 1, ptr @flag monotonic, align 4
  %seen = load atomic i32, ptr @flag acquire, align 4
  %v = load i32, ptr @data
  ret i32 %v
}

define i32 @tgt() {
  store i32 1, ptr @data
  fence release
  store atomic i32 1, ptr @flag monotonic, align 4
  %seen = load atomic i32, ptr @flag acquire, align 4
  ret i32 1
}
