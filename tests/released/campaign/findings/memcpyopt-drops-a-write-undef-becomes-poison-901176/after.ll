; ModuleID = 'input'
source_filename = "input"
target datalayout = "E-p:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define void @f(ptr %v0) {
b1:
  %v2 = alloca [16 x i8], align 1
  ret void
}

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #0

attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
