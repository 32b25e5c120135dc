; ModuleID = 'input'
source_filename = "input"
target datalayout = "e-p:32:32-i64:64-i128:128-f80:128-n8:16:32-S128"

define void @f(ptr %p) {
b1:
  call void @llvm.memset.p0.i32(ptr %p, i8 0, i32 17, i1 false)
  %v2 = getelementptr i8, ptr %p, i32 1
  ret void
}

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i32(ptr writeonly captures(none), i8, i32, i1 immarg) #0

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memmove.p0.p0.i32(ptr writeonly captures(none), ptr readonly captures(none), i32, i1 immarg) #1

attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #1 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
