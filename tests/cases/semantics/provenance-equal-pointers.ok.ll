; Pointers into different objects can have equal addresses, so one cannot stand for the other.

define void @src(ptr noundef %p, ptr noundef %q) {
  %same = icmp eq ptr %p, %q
  br i1 %same, label %equal, label %done
equal:
  store i8 1, ptr %p
  store i8 2, ptr %p
  br label %done
done:
  ret void
}

define void @tgt(ptr noundef %p, ptr noundef %q) {
  %same = icmp eq ptr %p, %q
  br i1 %same, label %equal, label %done
equal:
  store i8 2, ptr %p
  br label %done
done:
  ret void
}
