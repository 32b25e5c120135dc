; any valid p: tgt copies p onto p. LangRef memcpy.element.unordered.atomic: "These locations are not allowed to overlap"
define void @src(ptr %p)  {
e:
call void @llvm.memmove.element.unordered.atomic.p0.p0.i32(ptr align 4 %p, ptr align 4 %p, i32 8, i32 4)
ret void
}
define void @tgt(ptr %p)  {
e:
call void @llvm.memcpy.element.unordered.atomic.p0.p0.i32(ptr align 4 %p, ptr align 4 %p, i32 8, i32 4)
ret void
}
