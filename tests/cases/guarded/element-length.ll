; any valid p, q: tgt passes poison to noundef. LangRef range: "If the value is not in the specified range, it is converted to poison"
define void @src(ptr %p, ptr %q)  {
e:
call void @llvm.memcpy.element.unordered.atomic.p0.p0.i32(ptr align 4 %p, ptr align 4 %q, i32 8, i32 4)
ret void
}
define void @tgt(ptr %p, ptr %q)  {
e:
call void @llvm.memcpy.element.unordered.atomic.p0.p0.i32(ptr align 4 %p, ptr align 4 %q, i32 noundef range(i32 0, 4) 8, i32 4)
ret void
}
