; undef picks 256: src gives 0, tgt poison. LangRef trunc: "If the nuw keyword is present, and any of the truncated bits are non-zero, the result is a poison value"
define i8 @src()  {
e:
%x = and i32 undef, 256
%t = trunc nuw i32 %x to i16
%r = trunc i16 %t to i8
ret i8 %r
}
define i8 @tgt()  {
e:
%x = and i32 undef, 256
%r = trunc nuw i32 %x to i8
ret i8 %r
}
