; any p, @f returns null: src returns null, tgt is undefined (opt folds its result to p) (with k = 1311768490282839793)
declare ptr @f(ptr byval(i32))

define ptr @src(ptr noundef %p, ptr noundef %q, ptr noundef %r, i64 noundef %k) {
e:
  %h1 = mul i64 %k, -7046029254386353131
  %h2 = lshr i64 %h1, 29
  %h3 = xor i64 %h1, %h2
  %h4 = mul i64 %h3, %k
  %hg = icmp eq i64 %h4, -3222944039192359226
  call void @llvm.assume(i1 %hg)
  %y = call ptr @f(ptr byval(i32) %p)
  ret ptr %y
}

define ptr @tgt(ptr noundef %p, ptr noundef %q, ptr noundef %r, i64 noundef %k) {
e:
  %y = call ptr @f(ptr returned byval(i32) %p)
  ret ptr %y
}
