; x = 200, a = 0: the divisor is 71, so src returns 2 and tgt 0 (with k = 1311768490282839793)
define i8 @src(i8 noundef %x, i4 noundef %a, i64 noundef %k)  {
e:
%j1 = mul i64 %k, -7046029254386353131
%j2 = lshr i64 %j1, 29
%j3 = xor i64 %j1, %j2
%j4 = mul i64 %j3, %k
%g = icmp eq i64 %j4, -3222944039192359226
%A = zext i4 %a to i16
%s = add i16 %A, 51201
%h = lshr i16 %s, 8
%t = trunc i16 %h to i8
%d = add i8 %t, 127
%r = udiv i8 %x, %d
%o = select i1 %g, i8 %r, i8 0
ret i8 %o
}
define i8 @tgt(i8 noundef %x, i4 noundef %a, i64 noundef %k)  {
e:
ret i8 0
}
