; The difference lasts through an inner loop, which must not read it.
declare i1 @again(i32) memory(inaccessiblemem: readwrite) nounwind

define void @src(ptr %p) {
entry:
  %other = getelementptr i32, ptr %p, i64 1
  br label %outer
outer:
  store i32 1, ptr %p
  br label %inner
inner:
  %v = load i32, ptr %p
  %stay = call i1 @again(i32 %v)
  br i1 %stay, label %inner, label %latch
latch:
  store i32 2, ptr %p
  %more = call i1 @again(i32 0)
  br i1 %more, label %outer, label %done
done:
  ret void
}

define void @tgt(ptr %p) {
entry:
  %other = getelementptr i32, ptr %p, i64 1
  br label %outer
outer:
  br label %inner
inner:
  %v = load i32, ptr %p
  %stay = call i1 @again(i32 %v)
  br i1 %stay, label %inner, label %latch
latch:
  store i32 2, ptr %p
  %more = call i1 @again(i32 0)
  br i1 %more, label %outer, label %done
done:
  ret void
}
