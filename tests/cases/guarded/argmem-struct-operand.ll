; @f loads through the field, which is no pointer argument: src returns 1 (with k = 1311768490282839793)
declare i32 @f({ptr}) memory(read, argmem: none)

define i32 @src(i64 noundef %k) {
e:
  %h1 = mul i64 %k, -7046029254386353131
  %h2 = lshr i64 %h1, 29
  %h3 = xor i64 %h1, %h2
  %h4 = mul i64 %h3, %k
  %hg = icmp eq i64 %h4, -3222944039192359226
  call void @llvm.assume(i1 %hg)
  %b = alloca i32
  store i32 1, ptr %b
  %s = insertvalue {ptr} poison, ptr %b, 0
  %v = call i32 @f({ptr} %s)
  ret i32 %v
}

define i32 @tgt(i64 noundef %k) {
e:
  %b = alloca i32
  %s = insertvalue {ptr} poison, ptr %b, 0
  %v = call i32 @f({ptr} %s)
  ret i32 %v
}
