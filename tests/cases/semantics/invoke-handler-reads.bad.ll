; The store is dead unless the landing pad reads it.
declare i32 @personality(...)
declare void @look()

define i32 @src() personality ptr @personality {
  %t = alloca i32
  store i32 0, ptr %t
  store i32 1, ptr %t
  invoke void @look() to label %fine unwind label %caught
fine:
  ret i32 0
caught:
  %exception = landingpad { ptr, i32 } catch ptr null
  %v = load i32, ptr %t
  ret i32 %v
}

define i32 @tgt() personality ptr @personality {
  %t = alloca i32
  store i32 0, ptr %t
  invoke void @look() to label %fine unwind label %caught
fine:
  ret i32 0
caught:
  %exception = landingpad { ptr, i32 } catch ptr null
  %v = load i32, ptr %t
  ret i32 %v
}
