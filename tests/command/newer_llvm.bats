#!/usr/bin/env bats
# An LLVM that is newer than the one which storeproof was built for.
# Runs once: it is mostly the time to load LLVM.
# shellcheck disable=SC2154 # bats's `run` sets $stderr

load ../support/common

setup() {
    needs_llvm
    needs_program clang-23
    cd "$BATS_TEST_TMPDIR" || return
    unset MAKELEVEL MAKEFLAGS
    export XDG_CACHE_HOME=$PWD/cache
    LIBRARY=$(llvm_library_of clang-23)
}

# gives STATUS SIGNATURE BEFORE AFTER
gives() {
    printf 'declare void @see(ptr)\n' >pair.ll
    printf 'define %s {\n%s\n}\n' "${2/@/@src}" "$3" "${2/@/@tgt}" "$4" >>pair.ll
    run "-$1" storeproof --llvm "$LIBRARY" check pair.ll
}

@test "cc reads Clang 23's IR with its own library, and makes the same object" {
    cat >new.cpp <<'END'
struct Pair { int a, b; ~Pair(); };
void note(int *);
Pair::~Pair() { note(&a); a = 0; b = 0; }
int deref(int **p) { return **p; }
void scale(float *p, int *q) { *p = 1; *q = 2; *p = 0.1f; }
END
    clang-23 -O2 -c new.cpp -o plain.o
    for passes in memory dse; do
        run --separate-stderr -0 storeproof --clang clang-23 --passes $passes --json cc -O2 -c new.cpp
        [[ -z $stderr ]]
        json_holds 'all(.verdict == "proved") and any(.pass == "dse" and (.function | contains("Pair")))'
        cmp plain.o new.o
    done
}

@test "an opt and a baseline of LLVM 23 are read with their own library" {
    "${CC:-cc}" "$ROOT/tests/plugin/small_opt.c" -isystem "$("${LLVM_CONFIG:-llvm-config-22}" --includedir)" \
        "$LIBRARY" -Wl,-rpath,"$(dirname "$LIBRARY")",--allow-shlib-undefined -o opt
    printf 'define void @f(ptr %%p) {\n  store float 1.0, ptr %%p\n  store float 0.5, ptr %%p\n  br label %%end\nend:\n  store b8 1, ptr %%p\n  ret void\n}\n' >in.ll
    run -2 storeproof check in.ll --target llvm:dse
    run -0 storeproof check --json in.ll --target llvm:dse --opt ./opt --baseline ./opt
    json_holds '.[0] | .changed and .verdict == "proved"'
}

@test "a campaign runs the passes of another library, and its findings remember that" {
    run --separate-stderr -1 storeproof --llvm "$LIBRARY" fuzz --json --target llvm:memcpyopt,dse --runs 128 \
        --seed 1 --prove 0 --jobs 1 --fail-on tolerated --out c
    json_holds '.[0] | .changed > 0 and .unknown + .invalid + .rejected == 0'
    output=$(jq -c . c/findings/*/finding.json) json_holds 'all(.version | startswith("23."))'
    run -1 storeproof recheck c
    XDG_STATE_HOME=$PWD/other run -2 storeproof recheck c
    says 'If you trust it, add: --llvm '
}

@test "a value of the byte type is raw memory" {
    signature='void @(ptr noundef %p, ptr noundef %q)'
    move='call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 false)  ret void'
    copy='%v = load TYPE, ptr %q, align 1  store TYPE %v, ptr %p, align 1  ret void'
    gives 0 "$signature" "$move" "${copy//TYPE/b64}"
    gives 1 "$signature" "${copy//TYPE/b64}" "${copy//TYPE/i64}"
    gives 1 "$signature" "$move" "${copy//TYPE/b32}"
    gives 0 'i16 @(ptr noundef %p)' '%v = load b16, ptr %p  %r = bitcast b16 %v to i16  ret i16 %r' \
        '%r = load i16, ptr %p  ret i16 %r'
    gives 3 'b8 @(ptr %p)' '%v = load b8, ptr %p  ret b8 %v' 'ret b8 0'
    says 'the type b8'
}

@test "only the bytes that dead_on_return counts are dead" {
    signature='void @(ptr noundef dead_on_return(4) %p)'
    first='store i32 1, ptr %p' second='%q = getelementptr i8, ptr %p, i64 4  store i32 1, ptr %q'
    gives 0 "$signature" "call void @see(ptr %p)  $first  ret void" 'call void @see(ptr %p)  ret void'
    gives 1 "$signature" "$first  call void @see(ptr %p)  ret void" 'call void @see(ptr %p)  ret void'
    gives 3 "$signature" "$second  ret void" 'ret void'
    gives 0 'void @(ptr noundef dead_on_return %p)' "$second  ret void" 'ret void'
}

@test "a word that is new costs only the function that has it" {
    write_side() {
        cat <<END
define void @plain(ptr %p) {
  store i8 $1, ptr %p
  store i8 2, ptr %p
  ret void
}
define void @novel(ptr %p, <2 x i32> %v) {
  %old = atomicrmw $2 add ptr %p, <2 x i32> %v monotonic
  store i8 $1, ptr %p
  ret void
}
END
    }
    write_side 0 elementwise >before.ll
    write_side 1 elementwise >after.ll
    run -3 storeproof --llvm "$LIBRARY" check --json before.ll after.ll
    json_holds 'map(.verdict) == ["proved", "unknown"] and (.[1].reason | contains("elementwise"))'
}

@test "a file that is no LLVM is refused" {
    run -2 storeproof --llvm libm.so.6 check -
    says 'it is no library of LLVM 22 or later'
    run -2 storeproof --llvm ./missing.so check -
    says 'cannot load LLVM'
}
