#!/usr/bin/env bats
# GCC: builds, files, and the importer against real execution. The first run builds its plugin.
# shellcheck disable=SC2016,SC2030,SC2031,SC2086,SC2154 # each test is a subshell; some values are words
load ../support/common
load ../support/guides
load ../support/sources

export STOREPROOF_CACHE=${STOREPROOF_CACHE:-$ROOT/build/plugin-cache}
BENCH=$(dirname "$STOREPROOF")/tests/bench

has_headers() {
    [[ -f $(gcc -print-file-name=plugin)/include/gcc-plugin.h && $(gcc -dumpversion) -ge 12 ]]
}

setup_file() {
    ! has_headers || storeproof --out "$BATS_FILE_TMPDIR" gcc -O2 -S -o /dev/null -x c /dev/null
}

setup() {
    has_headers || skip "GCC 12 or later, with its headers for plugins, is not installed"
    cd "$BATS_TEST_TMPDIR" || return
    unset MAKELEVEL MAKEFLAGS
    export XDG_CACHE_HOME=$PWD/cache STOREPROOF_TIMEOUT=30
    write_list_c
    echo 'int main(void) { return 0; }' >main.c
}

# Its faults are known. It miscompiles packet.c.
needs_gcc_12_2() {
    [[ $(gcc -dumpfullversion) == 12.2.0 ]] || skip "GCC is not 12.2"
    guide_block docs/gcc.md c 1 >packet.c
}

script() {
    printf '#!/bin/sh\n%s\n' "$2" >"$1"
    chmod +x "$1"
}

# is_as DRIVER ARGS...: the same files and diagnostics come of it, in the same folder, with list.c as
# the input. `output` is left with the records.
is_as() {
    rm -rf plain checked results
    for how in plain checked; do
        mkdir work && cp ./*.c* work
        (
            cd work || exit
            [[ $how == plain ]] || set -- storeproof --out ../results "$@"
            "$@" <list.c >stdout 2>stderr
            sed -i '/^storeproof: warning: .*-flto leaves/d' stderr
        )
        mv work $how
    done
    diff -r plain checked
    output=$(cat results/records/* 2>/dev/null | jq --compact-output 'select(.verdict)')
}

PROVES_MARK='any(.function == "mark" and .pass == "dse" and .verdict == "proved")'

@test "objects and diagnostics are GCC's to the byte" {
    for words in -O2 '-O2 -g3' '-O3 -Wall -MD' '-Os -frecord-gcc-switches' '-O2 -save-temps' \
        '-O2 -g -flto -frandom-seed=1'; do
        is_as gcc $words -c list.c
        [[ -s checked/list.o ]]
        json_holds "$PROVES_MARK"
    done
}

@test "several inputs, standard input and a link are checked" {
    echo 'void twice(int *p, int *q) { *p = 1; *q = 2; *p = 3; }' >twice.c
    is_as gcc -O2 -c list.c twice.c
    json_holds "$PROVES_MARK"' and any(.function == "twice") and all(.verdict == "proved")'
    is_as gcc -O2 -x c -c - -o input.o
    json_holds "$PROVES_MARK"
    is_as gcc -O2 list.c main.c -o program
    json_holds "$PROVES_MARK"
    checked/program
}

@test "-E, -O0 and a link of objects are GCC's, with nothing to check" {
    gcc -c main.c -o main.code
    for words in '-O2 -E list.c' '-O2 -MM list.c' '-c list.c' '-O2 main.code' --version; do
        is_as gcc $words
        [[ -z $output ]]
    done
}

@test "-flto gets its line at the compile, and the link's own passes are checked" {
    echo '__attribute__((visibility("hidden"))) void set(int *p) { *p = 1; }' >set.c
    echo 'void set(int *); void reset(int *p, int *q) { set(p); *q = 2; *p = 3; }' >reset.c
    run --separate-stderr -0 storeproof gcc -O2 -flto -c set.c reset.c
    warns_once 'the passes that -flto leaves to the linker'
    run -0 storeproof --json gcc -O2 -flto -r -flinker-output=nolto-rel set.o reset.o -o both.o
    json_holds 'any(.function == "reset" and .pass == "dse" and .verdict == "proved")'
}

@test "g++ compiles and links C++ with exceptions" {
    write_shape_cpp
    is_as g++ -O2 -g -c shape.cpp
    json_holds 'any(.function == "_Z4growR5Shapei" and .verdict == "proved") and all(.verdict != "refuted")'
    echo 'int main() { try { throw 0; } catch (int status) { return status; } }' >thrower.cpp
    storeproof g++ -O2 thrower.cpp
    ./a.out
    storeproof --gcc cc g++ -O2 thrower.cpp
}

@test "cc and c++ that are pointed at a GCC check it" {
    run -0 storeproof --json --clang gcc cc -O2 -c list.c
    json_holds "$PROVES_MARK"
    STOREPROOF_GCC=gcc run -0 storeproof --json cc -O2 -c list.c
    json_holds "$PROVES_MARK"
    STOREPROOF_CLANG=gcc run -0 storeproof --json c++ -O2 -c list.c
    json_holds 'any(.function == "_Z4markP4listPii" and .verdict == "proved")'
}

@test "make gathers the results, a rebuild has the proofs cached, and report sums them up" {
    export STOREPROOF_OUT=$PWD/results STOREPROOF_PASSES=dse
    run -0 make -s CC='storeproof gcc' CFLAGS=-O2 list.o main.o
    [[ -z $output && ! list.o -ot list.c ]]
    records results
    json_holds "$PROVES_MARK"' and all(.cached == null)'
    make -s -B CC='storeproof gcc' CFLAGS=-O2 list.o
    records results
    json_holds "$PROVES_MARK"' and all(.cached)'
    run -0 storeproof report results
    says "no function is left to suspect"
    [[ -s results/report.html ]]
}

@test "CMake takes it for GCC, and its probes hear nothing of us" {
    needs_program cmake
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.13)
project(list C)
include(CheckCSourceCompiles)
check_c_source_compiles("int main(void) { return 0; }" QUIET FAIL_REGEX warning)
add_library(list list.c)
END
    CC='storeproof gcc' CFLAGS='-O2 -flto' run -0 cmake -B built
    says "identification is GNU"
    grep -x QUIET:INTERNAL=1 built/CMakeCache.txt
    cmake --build built
    records cache/storeproof/builds
    json_holds "$PROVES_MARK"
}

@test "a configure script's probe is as with GCC, even where it is miscompiled" {
    needs_gcc_12_2
    cp packet.c conftest.c
    run -1 storeproof gcc -O2 -c conftest.c
    touch confdefs.h
    run -0 storeproof --out results --summary gcc -O2 -c conftest.c
    [[ -z $output && -f $(echo results/findings/*/finding.json) ]]
}

@test "a miscompilation is refuted, with its pass, its line and its GIMPLE" {
    needs_gcc_12_2
    gcc -O0 packet.c && ./a.out
    gcc -O2 packet.c && run -1 ./a.out
    follow_guide docs/gcc.md
    [[ $(stat -c %Y packet.o) == 1 ]]
    jq --exit-status '.pass == "store-merging" and .harm == "value" and .file == "packet.c" and .line == 6' \
        results/findings/*/finding.json
    run -0 storeproof --keep-going gcc -O2 -c packet.c
    says "store-merging miscompiles fill"
    run -0 storeproof gcc -O2 -fno-store-merging -c packet.c
    [[ -z $output ]]
}

@test "check takes a C file, with the passes and flags that are named" {
    needs_gcc_12_2
    run -1 storeproof check --json --target gcc packet.c
    json_holds 'map(select(.verdict == "refuted") | [.function, .pass]) == [["fill", "store-merging"]]'
    run -0 storeproof check --target gcc --opt-arg -fno-store-merging packet.c
    run -0 storeproof check --json --target gcc:dse list.c
    json_holds "$PROVES_MARK"' and all(.pass == "dse")'
}

@test "a proof that rests on a callee's summary says so, and one that needs only its body does not" {
    cat >state.c <<'END'
long state;
static __attribute__((noinline)) void put(int *p PARAMETERS) { *p = 0; }
void step(int *p) { state = 1; put(p); state = 2; }
END
    run --separate-stderr -0 storeproof --json --passes dse gcc -O2 -DPARAMETERS= -c state.c
    json_holds 'length == 1 and all(.verdict == "proved" and .assumes == null)'
    [[ -z $stderr ]]
    for _ in first again; do
        run --separate-stderr -0 storeproof --json --passes dse gcc -O2 -DPARAMETERS=,... -c state.c
        json_holds 'length == 1 and all(.verdict == "proved" and (.assumes | test("summary of the callee put")))'
        warns_once "takes on trust"
    done
}

@test "what is not modelled is unknown, and gets its line" {
    echo 'void f(int *p, int a) { *p = 1; *p = a + 1; }' >traps.c
    run --separate-stderr -0 storeproof --json gcc -O2 -ftrapv -c traps.c
    json_holds 'length > 0 and all(.verdict == "unknown")'
    warns_once 'not modelled: arithmetic that traps'
    echo 'void f(int *p) { *p = 1; *p = 2; asm goto("" :::: out); *p = 3; out:; }' >jumps.c
    run -3 storeproof check --target gcc jumps.c
    says 'not modelled: asm goto'
}

@test "what the strlen pass makes of memcmp is proved" {
    cat >compare.c <<'END'
int as_word(char *p) { return !__builtin_memcmp(p + 1, "abcdefgh", 8); }
int as_call(char *p, char *q, long n) { return __builtin_memcmp(p, q, n) != 0; }
END
    run -0 storeproof check --json --target gcc:strlen compare.c
    json_holds 'length == 2 and all(.verdict == "proved")'
}

@test "merged stores to bit-fields are proved" {
    cat >bits.c <<'END'
struct narrow { unsigned a : 3, b : 9, c : 7, d : 13; short s; char t; };
struct wide { unsigned long a : 20, b : 24, c : 20; };
void leading(struct narrow *p, int v) { p->a = v, p->b = 5, p->c = 2; }
void trailing(struct narrow *p) { p->b = 1, p->c = 5, p->d = 3, p->s = 1, p->t = 2; }
void straddling(struct wide *p, int v) { p->b = v, p->c = 7; }
END
    run -0 storeproof check --json --target gcc:store-merging bits.c
    json_holds 'length == 3 and all(.verdict == "proved" and .assumes == null)'
}

@test "GCC's own failure, and an option that names nothing, are exit 2" {
    echo 'int f(void) { return missing; }' >bad.c
    run -2 storeproof gcc -O2 -c bad.c
    [[ $output == "$(gcc -O2 -c bad.c 2>&1)" ]]
    run -2 storeproof check --target gcc bad.c
    says "bad.c:1:22: error:"
    run -2 storeproof --passes dse,dze gcc -O2 -c list.c
    says '`dze` is no GIMPLE pass'
    run -2 storeproof --function absent gcc -O2 -c list.c
    says 'no function `absent`'
    run --separate-stderr -0 storeproof --passes store-merging gcc -O1 -c list.c
    warns_once "\`store-merging\` was not seen"
}

@test "with no headers it says what to install, but compiles what needs no check" {
    script bare-gcc 'case $1 in -print-file-name=plugin) echo plugin ;; *) exec gcc "$@" ;; esac'
    run -2 storeproof --gcc ./bare-gcc gcc -O2 -c list.c
    says "Install Debian's gcc-$(gcc -dumpversion)-plugin-dev"
    [[ ! -e list.o ]]
    storeproof --gcc ./bare-gcc gcc -c list.c
    [[ -s list.o ]]
}

@test "a program that is missing, or is no GCC, is refused" {
    run -2 storeproof --gcc ./absent gcc -O2 -c list.c
    says 'cannot run `./absent`'
    run -2 storeproof check --target gcc --gcc true list.c
    says '`true` is no GCC'
    needs_program clang-22
    run -2 storeproof --gcc clang-22 gcc -O2 -c list.c
    says '`clang-22` is no GCC'
}

@test "a wrapper that drops the plugin gets its line" {
    script deaf-gcc 'for word; do shift; case $word in -fplugin*) ;; *) set -- "$@" "$word" ;; esac; done; exec gcc "$@"'
    run --separate-stderr -0 storeproof --gcc ./deaf-gcc gcc -O2 -c list.c
    warns_once 'not checked: GCC does not show'
}

@test "paths may have spaces, and a source a byte order mark and CRLF" {
    mkdir 'my cache' 'my code'
    cp -r "$STOREPROOF_CACHE"/gcc-* 'my cache'
    ln -s "$(command -v gcc)" 'my code/gcc'
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' list.c; } >'my code/a (1).c'
    gcc -O2 -g -c 'my code/a (1).c' -o plain.o
    STOREPROOF_CACHE='my cache' run -0 storeproof --json --gcc 'my code/gcc' --out 'my results' \
        gcc -O2 -g -c 'my code/a (1).c' -o 'my code/a.o'
    json_holds 'any(.function == "mark" and .verdict == "proved" and .file == "my code/a (1).c" and .line == 2)'
    cmp plain.o 'my code/a.o'
}

@test "imported GIMPLE runs as the compiled function does" {
    run -0 "$BENCH/gcc_execution" 500
    [[ $output =~ \(at\ first\)\ +50[0-9]\  && $output != *invalid* ]]
}

@test "that comparison fails where the GIMPLE is of another program" {
    script other-gcc 'case $* in *-fplugin=*) sed "s/r += /r -= /" | gcc "$@" ;; *) exec gcc "$@" ;; esac'
    STOREPROOF_GCC=./other-gcc run -1 "$BENCH/gcc_execution" 10
    says "DIFFERS at first: on input 0, the result is"
}

@test "a pair that has lost a live store is refuted" {
    PROJECTS=$PWD run -0 "$BENCH/gcc_mutants" 1
    says "1 of 1 refuted with a harm that is not tolerated, 0 proved"
}

@test "each fault of the manual is refuted in its pass where running shows it, and nowhere else" {
    local name pass count=0
    while IFS='|' read -r _ name pass _; do
        name=$ROOT/tests/cases/gcc/${name//[\` ]/} pass=${pass//[\` ]/}
        gcc -O0 -w "$name" -o plain && gcc -O2 -w "$name" -o optimized
        run storeproof check --json --timeout 2 --target "gcc:$pass" "$name"
        if [[ $(./plain) != "$(./optimized)" ]]; then
            json_holds "any(.verdict == \"refuted\" and .pass == \"$pass\")"
        else
            json_holds 'all(.verdict != "refuted")'
        fi
        count=$((count + 1))
    done < <(grep '^| `.*\.c` ' "$ROOT/docs/gcc-faults.md")
    ((count == $(find "$ROOT/tests/cases/gcc" -name '*.c' | wc -l)))
}

@test "what GCC may rule out is no counterexample" {
    printf '\xef\xbb\xbf' >right.c
    cat >>right.c <<'END'
struct two { signed char a; int b; };
void overlapping(struct two *p, struct two *q) { struct two t = *q; *p = t; p->b = ~q->b; }

struct row { signed char cells[4]; };
int beyond(struct row *p, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) p[0].cells[i] = 0, sum += p[1].cells[i];
    return sum;
}

struct flags { _Bool set[4]; } kept;
void odd_bool(struct flags *p) { struct flags t = *p; t.set[3] ^= 0; kept = t; }

struct mixed { long a; unsigned __int128 b; unsigned char c, d; };
int hoisted(struct mixed *p, struct mixed *q, int c) {
    int got = 0;
    if (c) got = p->d, *p = (struct mixed){};
    __builtin_memmove(&q->d, &p->d, 1);
    return got;
}

struct bits { int low : 26, high : 6; };
void masked(struct two *other, struct bits *p, int n) { other[1].a = 1, p[0] = (struct bits){n}, p[1] = (struct bits){1}; }

struct option { char value; _Bool set; } option;
void maybe_set(struct option *to, int c, _Bool d) {
    struct option t;
    __builtin_memcpy(&t, &option, sizeof t);
    if (!c) t.set = d;
    *to = t;
}

void in_place(struct row *p, long *other) { *other = 1, __builtin_memmove(p, p, 14), p->cells[3]++; }

union cell { struct { short tag; long value; } full; } last;
void inside(union cell *p, long x, int n) { while (n-- > 0) last.full.tag = p->full.tag, last.full.value = x; }

int formatted(char *to) { return __builtin_snprintf(to, 1, "%s", "text"); }

int below(void) {
    char text[17] = "abbbee";
    __builtin_strcpy(text, "");
    return __builtin_strlen(text) + !__builtin_strncmp(text + 3, "ze", 5);
}

struct tree { struct tree *left, *right; int weight; };
long state;
static __attribute__((noinline)) void clear(struct tree *t) { if (t) clear(t->left), clear(t->right), t->weight = 0; }
void recursive(struct tree *t) { state = 1; clear(t); state = 2; }
END
    run storeproof check --json --timeout 0.5 --target gcc right.c
    json_holds 'all(.verdict != "refuted") and ([.[].function] | unique | length >= 5)'
}

@test "a campaign finds a fault of GCC 12.2, reduces it and shows it by running" {
    needs_gcc_12_2
    run -1 storeproof fuzz --target gcc:store-merging --seed 1 --runs 20000 --first --fail-on value --out found
    local finding
    finding=$(dirname "$(grep -l '"shown": true' found/findings/*/finding.json | head -n 1)")
    (($(wc -l <"$finding/before.c") < $(wc -l <"$finding/input.c")))
    run -1 sh "$finding/reproduce.sh"
    run -1 storeproof recheck "$finding"
    run -0 storeproof report found
}

@test "a record names a C++ function as its author does" {
    echo 'namespace app { void twice(int *p) { *p = 1; *p = 2; } }' >twice.cpp
    run -0 storeproof --json g++ -O2 -c twice.cpp
    json_holds 'any(.function == "_ZN3app5twiceEPi" and .demangled == "app::twice(int*)")'
}
