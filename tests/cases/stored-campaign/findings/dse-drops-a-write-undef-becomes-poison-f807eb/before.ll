target datalayout = "e-p:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define void @f(ptr %q) {
b6:
  %v18 = load { i32, i32, i16 }, ptr %q, align 1
  store { i32, i32, i16 } %v18, ptr %q, align 1
  ret void
}

