; The caller sees its memory when a cleanup goes on unwinding.
declare i32 @personality(...)
declare void @look()

define void @src(ptr noalias %p) personality ptr @personality {
  store i32 1, ptr %p
  invoke void @look() to label %fine unwind label %cleanup
fine:
  store i32 2, ptr %p
  ret void
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

define void @tgt(ptr noalias %p) personality ptr @personality {
  invoke void @look() to label %fine unwind label %cleanup
fine:
  store i32 2, ptr %p
  ret void
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}
