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

# gives STATUS SIGNATURE BEFORE AFTER, in a module that starts with $PRELUDE
gives() {
    printf '%s\ndeclare void @see(ptr)\n' "${PRELUDE-}" >pair.ll
    printf 'define %s {\n%s\n}\n' "${2/@/@src}" "$3" "${2/@/@tgt}" "$4" >>pair.ll
    run "-$1" storeproof --llvm "$LIBRARY" check pair.ll
}

@test "cc reads Clang 23's IR with its own library, and makes the same object" {
    cat >new.cpp <<'END'
struct Pair { int a, b; virtual ~Pair(); };
struct Triple : Pair { int c; Triple(); ~Triple(); };
Triple::Triple() { c = 0; }
Triple::~Triple() {}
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

@test "cc watches every pass of Clang 23, however many functions there are" {
    for i in {1..20}; do
        echo "void fill$i(char *p, int n) { for (int i = 0; i < 4; i++) p[2 * i] = n; p[$i] = 1; }"
    done >many.c
    run --separate-stderr -0 storeproof --clang clang-23 --timeout 10 --json cc -O2 -c many.c
    [[ $stderr != *"not checked"* ]]
    json_holds 'map(select(.pass == "sroa" and .verdict == "proved")) | length == 20'
    json_holds 'map(select(.pass == "loop-unroll-full")) | length == 20'
}

@test "under Clang 23, an access that only moves to another block is a change to memory" {
    echo 'int g(int) __attribute__((const)); int f(int *p, int n) { int s = 0; do s = g(s + *p); while (--n); return s; }' >hoist.c
    run -0 storeproof --clang clang-23 --json cc -O2 -c hoist.c
    json_holds 'any(.pass == "licm" and .memory)'
}

@test "a counterexample under Clang 23 may run through a function of the same file" {
    run -1 storeproof --clang clang-23 cc -O2 -c "$ROOT/examples/tally.c"
    says 'memcpyopt miscompiles total'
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
    run --separate-stderr -1 storeproof --llvm "$LIBRARY" fuzz --json --target llvm:memcpyopt,dse --runs 20000 \
        --first --seed 1 --prove 0 --jobs 1 --fail-on tolerated --out c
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

@test "bytes go through phis, selects, vectors and constants" {
    signature='void @(ptr noundef %p, ptr noundef %q, i1 noundef %c)'
    loads='%a = load b16, ptr %p  %b = load b16, ptr %q'
    branches="br i1 %c, label %x, label %y
        x: br label %y
        y: %v = phi b16 [%a, %x], [%b, %0]  store b16 %v, ptr %p  ret void"
    stores='br i1 %c, label %x, label %y  x: store b16 %a, ptr %p  ret void  y: store b16 %b, ptr %p  ret void'
    gives 0 "$signature" "$loads  $branches" "$loads  $stores"
    gives 1 "$signature" "$loads  $branches" "$loads  ${stores/b16 %b/b16 %a}"
    chosen='%v = select i1 %c, b16 %a, b16 %b  store b16 %v, ptr %p  ret void'
    gives 0 "$signature" "$loads  store i8 0, ptr %p  $chosen" "$loads  $chosen"
    gives 1 "$signature" "$loads  ${chosen/b16 %b/b16 7}" "$loads  $stores"
    gives 3 "${signature/i1 noundef/i1}" "$loads  $chosen" "$loads  $stores"
    lanes='%w = bitcast b16 %b to <2 x b8>  store <2 x b8> %w, ptr %p  ret void'
    gives 0 "$signature" "$loads  store b16 %b, ptr %p  ret void" "$loads  $lanes"
    gives 1 "$signature" "$loads  store b16 %a, ptr %p  ret void" "$loads  $lanes"
    gives 0 "$signature" 'store i16 513, ptr %p  ret void' 'store <2 x b8> <b8 1, b8 2>, ptr %p  ret void'
    gives 1 "$signature" 'store i16 258, ptr %p  ret void' 'store <2 x b8> <b8 1, b8 2>, ptr %p  ret void'
}

@test "two phis of the byte type swap their values" {
    signature='void @(ptr noundef %p)'
    loop="br label %l
        l: %a = phi b8 [1, %0], [%b, %l]  %b = phi b8 [2, %0], [%a, %l]  %again = phi i1 [true, %0], [false, %l]
        br i1 %again, label %l, label %end
        end: store b8 %b, ptr %p  ret void"
    gives 1 "$signature" "$loop" 'store i8 2, ptr %p  ret void'
    says 'as 0x01 before'
}

@test "a select of bytes takes any condition that is plainly defined" {
    signature='void @(ptr noundef %p, ptr noundef %q, i8 noundef %n, <2 x i1> noundef %m)'
    loads='%a = load <2 x b8>, ptr %p  %b = load <2 x b8>, ptr %q'
    chosen='%k = add i8 %n, 1  %c = icmp eq i8 %k, 7  %v = select i1 %c, <2 x b8> %a, <2 x b8> %b'
    last='store <2 x b8> %v, ptr %p  ret void'
    for chosen in "$chosen" '%v = select <2 x i1> %m, <2 x b8> %a, <2 x b8> %b'; do
        gives 0 "$signature" "$loads  $chosen  store i8 0, ptr %p  $last" "$loads  $chosen  $last"
        gives 1 "$signature" "$loads  $chosen  $last" "$loads  ${chosen/\%b/%a}  $last"
    done
    by_lane='%v = select <2 x i1> <i1 true, i1 false>, <2 x b8> <b8 1, b8 2>, <2 x b8> <b8 3, b8 4>'
    gives 1 "$signature" "$by_lane  $last" 'store i16 513, ptr %p  ret void'
    says 'as 0x04 before'
    for doubtful in 'add nsw i8 %n, 1' 'shl i8 1, %n' 'load i8, ptr %q' 'and i8 %n, undef'; do
        chosen="%k = $doubtful  %c = icmp eq i8 %k, 7  %v = select i1 %c, <2 x b8> %a, <2 x b8> %b"
        gives 3 "$signature" "$loads  $chosen  $last" 'ret void'
        says 'may be poison or undef'
    done
}

@test "lanes of the byte type keep their bytes, in either byte order" {
    signature='void @(ptr noundef %p, ptr noundef %q)'
    loads='%v = load <2 x b64>, ptr %q, align 8  %a = load b64, ptr %q, align 8
        %q8 = getelementptr i8, ptr %q, i64 8  %b = load b64, ptr %q8, align 8
        %p8 = getelementptr i8, ptr %p, i64 8'
    swapped="$loads  store b64 %b, ptr %p, align 8  store b64 %a, ptr %p8, align 8  ret void"
    last='store <2 x b64> %w, ptr %p, align 8  ret void'
    shuffled="$loads  %w = shufflevector <2 x b64> poison, <2 x b64> %v, <2 x i32> <i32 3, i32 2>  $last"
    moved="$loads  %x = extractelement <2 x b64> %v, i8 1  %u = insertelement <2 x b64> %v, b64 %x, i8 0
        %w = insertelement <2 x b64> %u, b64 %a, i8 1  $last"
    for PRELUDE in 'target datalayout = "e"' 'target datalayout = "E"'; do
        gives 0 "$signature" "$swapped" "$shuffled"
        gives 1 "$signature" "$swapped" "${shuffled/i32 3/i32 2}"
        gives 0 "$signature" "$swapped" "$moved"
        gives 1 "$signature" "$swapped" "${moved/\%v, i8 1/%v, i8 0}"
    done
    for poisoned in "${shuffled/i32 3/i32 poison}" "${moved/\%v, i8 1/%v, i8 2}" "${moved/\%x, i8 0/%x, i8 2}"; do
        gives 1 "$signature" "$swapped" "$poisoned"
        says 'as poison after'
    done
    gives 3 "${signature/)/, i8 %i)}" "$swapped" "${moved/\%v, i8 1/%v, i8 %i}"
    says 'chosen at run time'
}

@test "an aggregate of nothing but bytes is raw memory" {
    signature='void @(ptr noundef %p, ptr noundef %q)'
    type='{b16, [2 x b8]}'
    move='call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)  ret void'
    rebuilt="%v = load $type, ptr %q, align 1  %x = extractvalue $type %v, 1, 1
        %u = insertvalue $type %v, b8 0, 1, 1  %w = insertvalue $type %u, b8 %x, 1, 1
        store $type %w, ptr %p, align 1  ret void"
    gives 0 "$signature" "$move" "$rebuilt"
    gives 1 "$signature" "$move" "${rebuilt/\%v, 1, 1/%v, 1, 0}"
    constant="store $type {b16 1, [2 x b8] [b8 2, b8 3]}, ptr %p, align 1  ret void"
    gives 0 "$signature" 'store i32 u0x03020001, ptr %p  ret void' "$constant"
    gives 1 "$signature" 'store i32 u0x02030001, ptr %p  ret void' "$constant"
    for type in '{b8, b16}' '{b16, i16}' '{b16, b15}' '[2 x b24]'; do
        gives 3 "$signature" "$move" "%v = load $type, ptr %q, align 1  store $type %v, ptr %p, align 1  ret void"
        says 'not modelled: the type'
    done
}

@test "a constant of the byte type has its bits, or its pointer" {
    PRELUDE='@g = global i8 0  @c = constant {b16, <2 x b8>} {b16 5, <2 x b8> <b8 1, b8 2>}'
    gives 0 'i32 @()' '%v = load i32, ptr @c, align 1  ret i32 %v' 'ret i32 u0x02010005'
    gives 1 'i32 @()' '%v = load i32, ptr @c, align 1  ret i32 %v' 'ret i32 5'
    signature='void @(ptr noundef %p)'
    for bytes in 'b64 bitcast (ptr @g to b64)' '<1 x b64> <b64 bitcast (ptr @g to b64)>'; do
        gives 0 "$signature" 'store ptr @g, ptr %p  ret void' "store $bytes, ptr %p  ret void"
        gives 1 "$signature" "store $bytes, ptr %p, align 8  ret void" 'store i64 ptrtoint (ptr @g to i64), ptr %p  ret void'
    done
}

@test "an access of the byte type has its alias tags, and they make nothing else undefined" {
    PRELUDE='!0 = !{!"root"}  !1 = !{!"char", !0, i64 0}  !2 = !{!"int", !1, i64 0}  !3 = !{!"float", !1, i64 0}
        !4 = !{!2, !2, i64 0}  !5 = !{!3, !3, i64 0}  !6 = distinct !{!6}  !7 = distinct !{!7, !6}  !8 = !{!7}'
    signature='void @(ptr noundef %p, ptr noundef %q)'
    for tags in '!tbaa !4|!tbaa !5' '!alias.scope !8|!noalias !8'; do
        load="%v = load b32, ptr %q, ${tags%|*}" store="store b32 %v, ptr %p, ${tags#*|}"
        gives 0 "$signature" "store i32 0, ptr %p, ${tags#*|}  $load  $store  ret void" "$load  $store  ret void"
        gives 1 "$signature" "store i32 0, ptr %p  ${load%,*}  ${store%,*}  ret void" "$load  $store  ret void"
        gives 1 "$signature" "$load  $store  ret void" 'ret void'
    done
    for promise in '!noundef !{}' '!invariant.load !{}' '!alias.scope !8, !noalias !8'; do
        gives 3 "$signature" '%v = load b32, ptr %q  ret void' "%v = load b32, ptr %q, $promise  ret void"
        says 'on an instruction of the byte type'
    done
}

@test "only the bytes that dead_on_return counts are dead" {
    signature='void @(ptr noundef dead_on_return(4) %p)'
    first='store i32 1, ptr %p' second='%q = getelementptr i8, ptr %p, i64 4  store i32 1, ptr %q'
    gives 0 "$signature" "call void @see(ptr %p)  $first  ret void" 'call void @see(ptr %p)  ret void'
    gives 1 "$signature" "$first  call void @see(ptr %p)  ret void" 'call void @see(ptr %p)  ret void'
    gives 1 "$signature" "$second  ret void" 'ret void'
    gives 0 "$signature" "$first  $second  ret void" "$second  ret void"
    gives 0 "${signature/4/8}" "$second  ret void" 'ret void'
    at_call='call void @see(ptr dead_on_return(4) %p)  ret void'
    gives 0 'void @(ptr %p)' "$first  $first  $at_call" "$first  $at_call"
    gives 3 'void @(ptr %p)' "$at_call" "${at_call/4/8}"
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
