#!/usr/bin/env bats
# LLVM's IR as input: from older front ends, past a limit or of an odd kind; and the records of --out.
# shellcheck disable=SC2154 # `run` sets $stderr

load ../support/common
load ../support/sources

setup() {
    needs_llvm
    cd "$BATS_TEST_TMPDIR" || return
}

@test "text and bitcode from an old Clang give the same results" {
    needs_program clang++-14
    write_shape_cpp
    for kind in S c; do
        clang++-14 -O1 -g -emit-llvm "-$kind" shape.cpp -o "shape.$kind"
        run -0 storeproof check "shape.$kind" --target llvm:dse --json
    done
    grep -q 'inrange i32' shape.S
    grep -q 'icmp ne (' shape.S
}

@test "a retired constant expression keeps its meaning, and errors their lines" {
    pair() {
        cat <<END
@g = extern_weak global i8
define i32 @src(i1 %c) {
; a comment
entry:
  br i1 %c, label %yes, label %join
yes:
  br label %join
join:
  %r = phi i32 [ 0, %entry ], [ add (i32 zext (i1 icmp eq (i8* @g, i8* @g) to i32), i32 shl (i32 3, i32 1)), %yes ]
  ret i32 %r
}
define i32 @tgt(i1 %c) {
  %r = select i1 %c, i32 $1, i32 0
  ret i32 %r
}
END
    }
    run -0 storeproof check - < <(pair 7)
    run -1 storeproof check - < <(pair 6)
    run -2 storeproof check - < <(pair %nothing)
    says "<stdin>:13: error:"
}

@test "what would stall LLVM's reader is refused" {
    refuses() {
        cat >input.ll
        run -2 storeproof check input.ll
        says "input.ll:$1"
    }
    echo '@g = global <1048577 x i8> splat (i8 1)' | refuses '1: error: a type is wider'
    printf '\n@g = global i1048577 0\n' | refuses '2: error: a type is wider'
    printf '@g = global i8 1%020000d\n' 0 | refuses '1: error: a number is longer'
    seq 5000 | awk '{ print "%t" $1 " = type { %t" $1 + 1 " }" }' | refuses '1: error: named types'
    { printf '\ndefine void @f() {\n' && yes 'fence acquire' | head -n 1000001; } |
        refuses '2: error: the function is longer'
}

@test "a type that doubles forty times is unknown" {
    {
        echo '%t0 = type { i8 }'
        seq 40 | awk '{ print "%t" $1 " = type { %t" $1 - 1 ", %t" $1 - 1 " }" }'
        for name in src tgt; do
            printf 'define void @%s(ptr %%p) {\n  load %%t40, ptr %%p\n  ret void\n}\n' $name
        done
    } >doubling.ll
    run -3 storeproof check doubling.ll
    says "a type of more than"
}

@test "--out keeps a record of each check, and a second run replaces them" {
    write_lit_test '; a comment' >f.ll
    storeproof check f.ll --target llvm:dse,gvn --out results
    storeproof check f.ll --target llvm:dse,gvn --out results
    run -0 cat results/records/*
    json_holds 'length == 3 and .[0].format == 1 and all(.time > 1e9) and
        (.[1] | [.function, .pass, .verdict, .source, .file, .line] == ["f", "dse", "proved", "f.ll", "f.ll", 2])'
}

@test "the range of an absolute symbol is no false alarm" {
    cat >pair.ll <<'END'
@a = external global i8, !absolute_symbol !{i64 0, i64 256}
define i1 @src() {
  %low = icmp ult i64 ptrtoint (ptr @a to i64), 256
  ret i1 %low
}
define i1 @tgt() {
  ret i1 true
}
END
    run -3 storeproof check pair.ll --timeout 0.5
    sed -i 's/, !absolute.*//' pair.ll
    run -1 storeproof check pair.ll
}

@test "text on which LLVM's reader gives up is bad input, and no refutation" {
    needs_llvm
    printf '%s\n' 'declare void @llvm.masked.store.v2i8.p0(<2 x i8>, ptr, i32, <2 x i1>)' \
        'define void @f(ptr %p, <2 x i1> %m) {' \
        '  call void @llvm.masked.store.v2i8.p0(<2 x i8> poison, ptr %p, i32 0, <2 x i1> %m)' \
        '  ret void' '}' >fatal.ll
    run -2 storeproof check fatal.ll
    says 'fatal.ll: error:'
    says 'zero alignment'
    echo '; RUN: opt -passes=dse %s' >>fatal.ll
    printf '%s\n' '; RUN: opt -passes=dse %s' 'define void @f() {' '  ret void' '}' >good.ll
    run -2 storeproof check --lit fatal.ll good.ll
    says 'fatal.ll: error:'
    says 'tests: 1 checked, 0 skipped, 1 bad'
}
