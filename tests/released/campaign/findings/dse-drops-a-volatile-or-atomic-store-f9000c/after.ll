; ModuleID = 'input'
source_filename = "input"
target datalayout = "e-p:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define void @f(ptr %p) {
b8:
  store i16 0, ptr %p, align 1
  ret void
}
