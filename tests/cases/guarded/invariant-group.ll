; k = 1311768490282839793, any valid p: tgt stores 1 and 2 in one group. LangRef invariant.group: "every load and store to the same pointer operand can be assumed to load or store the same value"
!0 = !{}
define void @src(ptr noalias %p, i64 noundef %k)  {
e:
%h1 = mul i64 %k, -7046029254386353131
%h2 = lshr i64 %h1, 29
%h3 = xor i64 %h1, %h2
%h4 = mul i64 %h3, %k
%hg = icmp eq i64 %h4, -3222944039192359226
call void @llvm.assume(i1 %hg)
store i32 1, ptr %p, !invariant.group !0
store i32 2, ptr %p
ret void
}
define void @tgt(ptr noalias %p, i64 noundef %k)  {
e:
store i32 1, ptr %p, !invariant.group !0
store i32 2, ptr %p, !invariant.group !0
ret void
}
