; A constant's bytes are known, and a variable's are not.
@table = constant { i8, i16 } { i8 1, i16 515 }

define i16 @src() {
  %v = load i16, ptr getelementptr (i8, ptr @table, i64 2)
  ret i16 %v
}

define i16 @tgt() {
  ret i16 515
}
