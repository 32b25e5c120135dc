# What the tests of real front ends share: small sources, and a folder to build them in.

# Needs guides.bash. Clang miscompiles reset.c. With only two passes, the records are few and known.
set_up_build() {
    needs_llvm
    needs_program clang-22
    cd "$BATS_TEST_TMPDIR" || return
    unset MAKELEVEL MAKEFLAGS
    export XDG_CACHE_HOME=$PWD/cache STOREPROOF_TIMEOUT=30 STOREPROOF_PASSES=dse,memcpyopt
    write_list_c
    guide_block docs/builds.md c 1 >reset.c
}

# Makes the records of a results folder the output.
records() {
    run -0 jq --compact-output 'select(.verdict)' "$1"/records/*.jsonl
}

# dse changes `mark`, and memcpyopt changes `clear`.
write_list_c() {
    cat >list.c <<'END'
struct list { int size, at[8]; };
void mark(struct list *list, int *log, int i) {
    list->size = 1;
    log[i] = 0;
    list->size = 7;
}
void clear(struct list *list) {
    int unused;
    list->at[0] = list->at[1] = list->at[2] = list->at[3] = list->at[4] = 0;
}
END
}

write_shape_cpp() {
    cat >shape.cpp <<'END'
struct Shape { virtual ~Shape(); virtual int area() const; int sides[6]; };
Shape::~Shape() {}
extern int hook __attribute__((weak));
long odd() { return (&hook != nullptr) + 3 * (long)(int)(long)&hook; }
int grow(Shape &shape, int n) {
    Shape spare;
    shape.sides[0] = shape.sides[1] = shape.sides[2] = shape.sides[3] = shape.sides[4] = 0;
    if (n > shape.area()) throw n;
    return spare.area();
}
END
}

# Prints a test with these lines at its top, in which dse removes a store.
write_lit_test() {
    printf '%s\n' "$@"
    cat <<'END'
define void @f(ptr %p) {
; CHECK-LABEL: @f(
; CHECK-NEXT: store i32 2, ptr [[P:%.*]], align {{[0-9]+
  store i32 1, ptr %p
  store i32 2, ptr %p
  ret void
}
END
}

# InstCombine makes this x + y. A proof of that asks the solver, so it heeds the shortest time limit.
write_sum_for_the_solver() {
    echo 'unsigned sum(unsigned x, unsigned y) { return (x & y) + (x | y); }' >sum.c
}
