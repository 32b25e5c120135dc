; p == q: src returns 1, tgt does not (with k = 1311768490282839793)
declare void @f() nounwind willreturn nosync memory(inaccessiblemem: readwrite)
!10 = distinct !{!10}
!11 = distinct !{!11,!10}
!12 = !{!11}

define i32 @src(ptr noundef %p, ptr noundef %q, i64 noundef %k)  {
e:
%h1 = mul i64 %k, -7046029254386353131
%hg = icmp eq i64 %h1, 1206870539091662277
call void @llvm.assume(i1 %hg)
store i32 7, ptr %p
store i32 1, ptr %q
call void @f()
%v = load i32, ptr %p, !alias.scope !12
%c = icmp eq i32 %v, 7
br i1 %c, label %u, label %r
u:
unreachable
r:
ret i32 1
}
define i32 @tgt(ptr noundef %p, ptr noundef %q, i64 noundef %k)  {
e:
store i32 7, ptr %p
store i32 1, ptr %q, !noalias !12
call void @f()
ret i32 2
}
