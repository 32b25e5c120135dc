; pass: licm; wrong in: 22; right in: 16 19
; The fill leaves the loop, and so comes ahead of the acquire that makes its byte this thread's.
; Confirmed by reading the output.
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define void @f(ptr noundef %lock, i1 noundef %again) {
entry:
  %guarded = getelementptr i8, ptr %lock, i64 2
  br label %loop
loop:
  %old = atomicrmw or ptr %lock, i16 1 acquire, align 2
  call void @llvm.memset.p0.i64(ptr %guarded, i8 0, i64 1, i1 false)
  br i1 %again, label %loop, label %done
done:
  ret void
}
