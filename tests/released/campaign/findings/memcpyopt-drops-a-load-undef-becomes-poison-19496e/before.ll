target datalayout = "E-p:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define void @f(ptr %v0) {
b1:
  %v2 = load { i16, i16, i16, i32 }, ptr %v0, align 1
  store { i16, i16, i16, i32 } %v2, ptr %v0, align 1
  ret void
}

