; An inner restore frees only the arrays that were made since its own save.
declare void @keep(ptr)
declare void @look()

define void @src(i64 noundef %n, i1 noundef %c) {
  %outer = call ptr @llvm.stacksave.p0()
  %first = alloca i8, i64 %n
  call void @keep(ptr %first)
  br i1 %c, label %nested, label %done
nested:
  %inner = call ptr @llvm.stacksave.p0()
  %second = alloca i8, i64 %n
  call void @keep(ptr %second)
  store i8 1, ptr %second
  call void @llvm.stackrestore.p0(ptr %inner)
  call void @look()
  br label %done
done:
  call void @llvm.stackrestore.p0(ptr %outer)
  ret void
}

define void @tgt(i64 noundef %n, i1 noundef %c) {
  %outer = call ptr @llvm.stacksave.p0()
  %first = alloca i8, i64 %n
  call void @keep(ptr %first)
  br i1 %c, label %nested, label %done
nested:
  %inner = call ptr @llvm.stacksave.p0()
  %second = alloca i8, i64 %n
  call void @keep(ptr %second)
  call void @llvm.stackrestore.p0(ptr %inner)
  call void @look()
  br label %done
done:
  call void @llvm.stackrestore.p0(ptr %outer)
  ret void
}
