#!/usr/bin/env bats
# `storeproof cc` is quiet only where all is proved, and leaves no unchecked object up to date.
# shellcheck disable=SC2016,SC2030,SC2031,SC2086 # each test is a subshell; some values are words

load ../support/common
load ../support/guides
load ../support/sources

setup() {
    set_up_build
}

is_quiet() {
    run -0 "$@"
    [[ -z $output ]] || {
        printf '%s said:\n%s\n' "$*" "$output"
        return 1
    }
}

# warns TEXT COMMAND...: it succeeds, with one line that has the text.
warns() {
    run -0 "${@:2}"
    says "$1"
    [[ ${#lines[@]} == 1 ]]
}

script() {
    printf '#!/bin/sh\n%s\n' "$2" >"$1"
    chmod +x "$1"
}

is_outdated() {
    [[ $(stat -c %Y "$1") == 1 ]]
}

@test "what is proved, and what asks for nothing, is quiet" {
    echo nop >nop.s
    echo 'int x;' >data.h
    for words in '-O2 -c list.c nop.s data.h' '-O2 -save-temps -c list.c' '-O0 -flto -c reset.c' \
        '-O2 -flto -E reset.c -o reset.i' '-O2 -emit-llvm -c list.c' '-O2 -shared list.o'; do
        is_quiet storeproof cc $words
    done
    is_quiet storeproof --passes licm cc -O2 -c list.c
    [[ ! list.o -ot list.c ]]
}

@test "an undecided check gets its line, and is not remembered" {
    write_sum_for_the_solver
    warns 'undecided (time ran out' storeproof --timeout 0.000001 --passes instcombine cc -O2 -c sum.c
    run -0 storeproof --timeout 0.000001 --passes instcombine --json cc -O2 -c sum.c
    json_holds 'any(.verdict == "unknown" and .cached == null)'
}

@test "optnone gets its line" {
    clang-22 -S -emit-llvm list.c
    warns '2 of 2 checks not proved: 2 undecided (the function is marked optnone' storeproof cc -O2 -c list.ll
    is_quiet storeproof cc -O0 -c list.ll
    needs_program clang-14
    clang-14 -S -emit-llvm list.c
    warns 'marked optnone' storeproof --clang clang-14 cc -O2 -c list.ll
    is_quiet storeproof --clang clang-14 cc -c list.c
}

@test "-flto gets its line, at the compile and at the link" {
    warns 'list.c: not checked: the passes that -flto' storeproof --out results cc -O2 -flto=thin -c list.c
    records results
    json_holds 'map(.verdict) == ["proved", "proved", "unknown"]'
    script adds-lto 'exec clang-22 "$@" -flto'
    warns -flto storeproof --clang ./adds-lto cc -O2 -c list.c
    ar rcS list.a list.o
    # Debian's linker reads bitcode unasked, but it need not be there for this.
    for words in '-flto list.o' list.o list.a; do
        warns 'list.so: not checked: the passes that -flto' storeproof --clang true cc -shared $words -o list.so
    done
    is_quiet storeproof cc -O2 -flto -fno-lto -c list.c
}

@test "a compiler that cannot be watched gets its line" {
    script other '[ "$1" = --version ] || exec gcc "$@"'
    warns 'not checked: ./other does not show' storeproof --clang ./other cc -O2 -c reset.c
    is_quiet storeproof --clang ./other cc -c reset.c
    mkdir path
    script path/clang-22 "shift 4; exec $(command -v clang-22) \"\$@\""
    PATH=$PWD/path:$PATH warns 'not checked: clang-22 does not show' storeproof cc -O2 -c reset.c
    warns 'is given -cc1' storeproof cc -cc1 -O2 -emit-obj reset.c -o reset.o
}

@test "IR that cannot be read gets its line" {
    cat >dumps <<'END'
Running pass: DSEPass on f
*** IR Dump Before DSEPass on f ***
define void @f(novel %p) {
}
*** IR Dump After DSEPass on f ***
define void @f(novel %p) {
}
END
    script future 'case $* in *-print-changed*) cat dumps >&2; esac'
    warns "1 undecided (the compiler's IR cannot be read" storeproof --clang ./future cc -O2 -c list.c
}

@test "a wrapper that clears the environment is checked" {
    mkdir path
    script path/clang-22 "exec env -i $(command -v clang-22) \"\$@\""
    PATH=$PWD/path:$PATH run -1 storeproof cc -O2 -c reset.c
    says 'dse miscompiles reset'
}

@test "a name that can match nothing is exit 2, and one that may match elsewhere gets its line" {
    run -2 storeproof --passes dse,Memcpyopt cc -O2 -c list.c
    says '`Memcpyopt` is no pass'
    run -1 storeproof --passes DSEPass cc -O2 -c reset.c
    warns '`newgvn` was not seen' storeproof --passes dse,newgvn cc -O2 -c list.c
    run -2 storeproof --function rest cc -O2 -c reset.c
    says 'no function `rest`'
    is_outdated reset.o
    STOREPROOF_FUNCTION=reset warns 'no function `reset`' storeproof cc -O2 -c list.c
    warns 'no function `reset`' make -s -B CC='storeproof --function reset cc' CFLAGS=-O2 list.o
    is_quiet storeproof --function mark cc -O2 -c list.c
}

@test "a relative STOREPROOF_OUT says where make has taken it" {
    mkdir sub && cp list.c sub
    export STOREPROOF_OUT=results CC='storeproof cc' CFLAGS=-O2
    warns "these results go to $(realpath sub)/results" make -s -C sub list.o
    echo 'all: ; cd sub && $(CC) -O2 -c list.c' >Makefile
    warns 'STOREPROOF_OUT is relative' make -s
    is_quiet make -s list.o
    STOREPROOF_OUT=$PWD/results is_quiet make -s
    needs_program ninja
    printf 'rule cc\n command = $$CC -O2 -c $in\nbuild list.o: cc list.c\n' >sub/build.ninja
    run -0 ninja -C sub
    says 'STOREPROOF_OUT is relative'
}

@test "a configure script's probe is as with Clang, but a file that has only its name is not" {
    cp reset.c conftest.c
    run -1 storeproof cc -O2 -c conftest.c
    touch confdefs.h
    is_quiet storeproof --out results --summary cc -O2 -flto -c conftest.c
    [[ -f $(echo results/findings/*/finding.json) && ! conftest.o -ot conftest.c ]]
    warns -flto storeproof cc -O2 -flto -c list.c
}

@test "CMake's checks come out as with Clang" {
    needs_program cmake
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.13)
project(probes C)
include(CheckCSourceCompiles)
check_c_source_compiles("__attribute__((optnone)) int main(void) { return 0; }" QUIET FAIL_REGEX warning)
END
    CC='storeproof cc' CFLAGS=-O2 run -0 cmake -B built
    grep -x QUIET:INTERNAL=1 built/CMakeCache.txt
}

@test "a closed pipe loses neither the finding nor the date" {
    mkfifo pipe
    # shellcheck disable=SC2094 # the reader is there only so that the pipe can be opened
    run -1 bash -c 'exec 4<>pipe 2>pipe 4<&-; exec storeproof --out results cc -O2 -c reset.c'
    is_outdated reset.o
    records results
    json_holds 'map(.verdict) == ["refuted"]'
    [[ -f $(echo results/findings/*/finding.json) ]]
}

@test "kill -9 leaves no object up to date, though the compiler goes on" {
    mkdir path
    clang=$(command -v clang-22)
    script path/clang-22 "$clang \"\$@\"; kill -9 0"
    PATH=$PWD/path:$PATH run setsid -w storeproof cc -O2 -c list.c
    is_outdated list.o
    script path/clang-22 "trap '' TERM; kill -9 \$PPID; $clang -O2 -c reset.c"
    PATH=$PWD/path:$PATH run -137 storeproof cc -O2 -c reset.c
    is_outdated reset.o
}

@test "an object is not left unchecked because another source fails" {
    echo 'int f(void) { return x; }' >broken.c
    touch -d 2020-01-01 broken.o
    run -2 storeproof cc -O2 -c reset.c broken.c
    is_outdated reset.o
    run ! is_outdated broken.o
    run -1 storeproof cc @<(echo -O2 -c reset.c -o piped.o)
    is_outdated piped.o
}
