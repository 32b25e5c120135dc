; x = 81985529216486895, any y, z, c: src returns true, tgt false
define i1 @src(i23 noundef %y, i23 noundef %z, i64 noundef %x, i1 noundef %c)  {
e:
%Y = zext i23 %y to i64
%Z = zext i23 %z to i64
%s = shl i64 %x, 23
%m = select i1 %c, i64 8388613, i64 16777221
%a = add i64 %Y, %Z
%b = add i64 %a, %s
%d = add i64 %b, %m
%t = trunc i64 %d to i23
%u = sub i23 %t, %z
%v = sub i23 %u, 5
%r = icmp eq i23 %v, %y
%g = icmp eq i64 %x, 81985529216486895
%o = and i1 %r, %g
ret i1 %o
}
define i1 @tgt(i23 noundef %y, i23 noundef %z, i64 noundef %x, i1 noundef %c)  {
e:
ret i1 false
}
