; x = poison: tgt returns another value than x. LangRef returned: "the function always returns the argument as its return value"
define i8 @src(i8 returned %x)  {
e:
ret i8 %x
}
define i8 @tgt(i8 returned %x)  {
e:
%f = freeze i8 %x
ret i8 %f
}
