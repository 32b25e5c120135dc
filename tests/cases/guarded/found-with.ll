; p == q: src returns 1, tgt does not (with k = 1311768490282839793)
declare void @f() nounwind willreturn nosync memory(inaccessiblemem: readwrite)
!0 = !{!"r"}
!1 = !{!"char",!0,i64 0}
!2 = !{!"int",!1,i64 0}
!3 = !{!"float",!1,i64 0}
!4 = !{!2,!2,i64 0}
!5 = !{!3,!3,i64 0}

define i32 @src(ptr noundef %p, ptr noundef %q, i64 noundef %k)  {
e:
%h1 = mul i64 %k, -7046029254386353131
%hg = icmp eq i64 %h1, 1206870539091662277
call void @llvm.assume(i1 %hg)
store i32 7, ptr %p
store i32 1, ptr %q, !tbaa !5
call void @f()
%v = load i32, ptr %p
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
store i32 1, ptr %q, !tbaa !5
store i32 5, ptr %p, !tbaa !4
call void @f()
ret i32 2
}
