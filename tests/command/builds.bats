#!/usr/bin/env bats
# `storeproof cc` and `storeproof c++`.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # each test is a subshell; `run` sets $stderr

load ../support/common
load ../support/guides
load ../support/sources

setup() {
    set_up_build
}

# Compiles with a Clang and through storeproof, and compares all that comes of it.
same_as() {
    local clang=$1 command=$2
    shift 2
    rm -rf theirs ours && mkdir out && "$clang" "$@" <list.c >out/stdout 2>out/stderr && mv out theirs
    mkdir out && storeproof --out results "$command" "$@" <list.c >out/stdout 2>out/stderr && mv out ours
    diff -r theirs ours
}

@test "outputs and diagnostics are Clang's own" {
    same_as clang-22 cc -O2 -g -Wall -c list.c -o out/list.o -MD -MF out/list.d
    grep -q 'unused variable' ours/stderr
    records results
    json_holds 'map([.function, .pass, .verdict, .file, .line]) ==
        [["mark", "dse", "proved", "list.c", 2], ["clear", "memcpyopt", "proved", "list.c", 7]]'
    clang-22 -O2 -g -flto=thin -c list.c -o theirs.o
    storeproof cc -O2 -g -flto=thin -c list.c -o ours.o
    cmp theirs.o ours.o
    same_as clang-22 cc -E list.c
    same_as clang-22 cc --version
    clang-22 -fPIC -c list.c
    same_as clang-22 cc -Werror -shared -o out/list.so list.o
}

@test "a recorded command line stays Clang's own, from a response file and standard input too" {
    echo "-O2 -g '-grecord-command-line'" >words
    same_as clang-22 cc @words -c -xc - -o out/list.o
    records results
    json_holds 'map(.verdict) == ["proved", "proved"]'
}

@test "no output shows the plugin, however the command line gets into it" {
    echo -frecord-command-line >record.cfg
    for words in '--config ./record.cfg' -fembed-bitcode=marker \
        '-target x86_64-windows-msvc -g -mno-incremental-linker-compatible'; do
        # shellcheck disable=SC2086 # several words
        same_as clang-22 cc -O2 -c list.c -o out/list.o $words
        records results
        json_holds 'length == 2'
        rm -r results
    done
    same_as clang-22 cc '-###' -O2 -c list.c
}

@test "a source in a pipe is compiled whole, even where it cannot be watched" {
    run -0 storeproof --summary cc -O2 -c -xc <(cat list.c) -o once.o
    says '2 proved'
    run -0 storeproof cc -O2 -frecord-command-line -c -xc <(cat list.c) -o twice.o
    says 'not checked: clang-22 would have to run twice'
    nm twice.o | grep 'T mark'
}

@test "a weak alias stays an alias of its variable" {
    cat >alias.c <<'END'
int real;
extern int other __attribute__((weak, alias("real")));
int *reset(long *regs) { regs[0] = 0; ((volatile char *)regs)[2] = 3; return &other; }
END
    run -1 storeproof --out results cc -O2 -c alias.c
    grep -x '@other = weak alias i32, ptr @real' results/findings/*/before.ll
}

@test "C++ keeps its exceptions, virtual tables and names" {
    write_shape_cpp
    same_as clang++-22 c++ -O2 -g -c shape.cpp -o out/shape.o
    records results
    json_holds 'all(.verdict == "proved") and any(.demangled == "grow(Shape&, int)")'
}

@test "another Clang is checked through what it prints" {
    needs_program clang-14
    export STOREPROOF_CLANG=clang-14
    same_as clang-14 cc -O2 -g -Wall -c list.c -o out/list.o
    records results
    json_holds 'map([.function, .verdict, .line]) == [["mark", "proved", 2], ["clear", "proved", 7]]'
    run -1 storeproof cc -O2 -g -c reset.c
    says "reset.c:3: error: dse miscompiles reset"
}

@test "Clang's failure is the command's, and an undecided check is none" {
    echo 'int f(void) { return x; }' >broken.c
    run -1 clang-22 -O2 -c broken.c
    expected=$output
    run -2 storeproof cc -O2 -c broken.c
    [[ $output == "$expected" && ! -e broken.o ]]
    write_sum_for_the_solver
    run -0 storeproof --timeout 0.000001 --passes instcombine --json cc -O2 -c sum.c
    json_holds 'any(.verdict == "unknown")'
    run -0 storeproof --passes instcombine --json cc -O2 -c sum.c
    json_holds 'length > 0 and all(.verdict == "proved")'
    run -0 storeproof --json cc -O2 -c list.c
    json_holds 'length == 2 and all(.verdict == "proved")'
    run -0 storeproof --out list.c/results cc -O2 -c list.c
    says "warning: no results are kept"
    mkdir blocked && touch blocked/records
    run -0 storeproof --out blocked cc -O2 -c list.c
    says "warning: blocked/records: cannot make"
}

@test "bad options name their source" {
    STOREPROOF_JOBS=many run -2 storeproof cc -c list.c
    says "STOREPROOF_JOBS needs a whole number"
    run -2 storeproof --passes dse,memcpyop cc -c list.c
    says '`memcpyop` is no function or loop pass'
    run -2 storeproof --clang ./nothing cc -c list.c
    says "cannot run ./nothing"
    run -2 storeproof --keep-going check list.ll
    says "unknown option --keep-going"
}

@test "a rebuild checks only what has changed" {
    run -0 storeproof --out results cc -O2 -g -c list.c
    sed -i -e '1s/^/\n\n/' -e 's/= 7/= 8/' list.c
    run -0 storeproof --out results --clang clang-22 cc -O2 -g -c list.c
    records results
    json_holds 'map([.function, .verdict, .line, .cached]) ==
        [["mark", "proved", 4, null], ["clear", "proved", 9, true]]'
    for file in results/cache/*/*; do truncate -s 20 "$file"; done
    run -0 storeproof --out results --json cc -O2 -g -c list.c
    json_holds 'length == 2 and all(.verdict == "proved" and .cached == null)'
}

@test "a refutation fails each make, and parallel compilers keep all their findings" {
    for n in 1 2 3; do sed "s/reset/reset$n/" reset.c >"r$n.c"; done
    export STOREPROOF_OUT=$PWD/results
    run -2 make -k -j3 CC='storeproof cc' CFLAGS=-O2 r1.o r2.o r3.o
    says "r2.c: error: dse miscompiles reset2"
    [[ $(find results/findings -name finding.json | wc -l) == 3 ]]
    run -2 make CC='storeproof cc' CFLAGS=-O2 r1.o
    STOREPROOF_KEEP_GOING=1 run -0 make CC='storeproof cc' CFLAGS=-O2 r1.o
    says miscompiles
}

@test "what a pass may know of a static variable is no false alarm" {
    cat >count.c <<'END'
static int count;
int get(void) { return count; }
int set(int *p) { count = 1; int seen = *p; count = 2; return seen; }
END
    run -0 storeproof --json cc -O2 -c count.c
    json_holds 'map(.function) == ["set"] and all(.verdict != "refuted")'
}

@test "a dropped copy of uninitialised bytes fails no build" {
    cat >copy.c <<'END'
struct big { char at[64]; };
void use(struct big *);
void give(struct big *out) { struct big spare; __builtin_memcpy(out, &spare, 64); use(&spare); }
END
    run -0 storeproof --json cc -O2 -w -c copy.c
    json_holds 'map([.verdict, .harm, .looseness]) == [["refuted", "tolerated", "uninitialised-to-poison"]]'
    [[ ! copy.o -ot copy.c && $output != *error* ]]
    run -1 storeproof --fail-on value,tolerated cc -O2 -w -c copy.c
    [[ copy.o -ot copy.c ]]
    run -0 storeproof --fail-on race cc -O2 -c reset.c
    [[ ${#lines[@]} == 1 && $output == *'1 refuted (value)'* ]]
}

@test "Ctrl-C ends the compiler, and leaves no file" {
    mkfifo endless.c
    mkdir quiet
    set -m
    storeproof --out quiet cc -O2 -c endless.c -o quiet/endless.o 3>&- &
    until compiler=$(pgrep -P $! clang); do sleep 0.02; done
    kill -INT $!
    wait $! || status=$?
    [[ $status == 130 && -z $(ls -A quiet) ]]
    run ! kill -0 "$compiler"
}

@test "a pass that changes only a promise is checked, though it reports no change" {
    cat >align.c <<'END'
int whole[4];
struct __attribute__((packed)) loose { int field; };
static int field_of(struct loose *loose) { return loose->field; }
int first(void) { return field_of((struct loose *)whole); }
END
    storeproof --out results --passes infer-alignment cc -O2 -c align.c
    records results
    json_holds 'map([.function, .verdict]) == [["first", "proved"]]'
}
