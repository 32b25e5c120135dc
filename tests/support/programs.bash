# Small programs for the tests of `check`. Each function prints one.

# Two stores to one place, the first of which is dead. It takes the function's name.
overwrite() {
    cat <<END
func @$1(%p: ptr, %q: ptr) {
  store %p, i32 1
  store %p, i32 2
  ret
}
END
}

# The same, but the first is live where %q points to it.
read_between() {
    cat <<END
func @$1(%p: ptr, %q: ptr) -> i8 {
  store %p, i32 1
  %v: i8 = load %q
  store %p, i32 2
  ret %v
}
END
}

without_first_store() {
    grep -v 'i32 1'
}

# Two right ways to a remainder, which no solver matches up at this width.
remainder() {
    cat <<END
func @$1(%x: i128, %y: i128) -> i128 {
  %r = urem %x, %y
  ret %r
}
END
}

long_remainder() {
    cat <<END
func @$1(%x: i128, %y: i128) -> i128 {
  %q = udiv %x, %y
  %q1 = add %q, 1
  %m = mul %q1, %y
  %d = sub %x, %m
  %r = add %d, %y
  ret %r
}
END
}

# Writes a `.ssa` file of the functions on standard input.
ssa_file() {
    { echo 'ssa 1' && cat; } >"$1"
}

llvm_overwrite() {
    cat <<END
define void @$1(ptr %p, i32 %x) {
  store i32 1, ptr %p
  %y = add i32 %x, 0
  store i32 %y, ptr %p
  ret void
}
END
}
