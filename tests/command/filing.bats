#!/usr/bin/env bats
# A finding's report.md and reproduce.sh.
# shellcheck disable=SC2016 # backticks and dollars are to stay text

load ../support/common
load ../support/faults
load ../support/faulty

setup() {
    needs_llvm
    needs_program opt-22
    cd "$BATS_TEST_TMPDIR" || return
}

# Checks in.ll under a filter with this sed script, and that running shows the fault in these words.
shows() {
    rm -rf kept
    run -1 storeproof check in.ll --target "cmd-ll:sed -E '$1'" --out kept
    findings_hold kept 'length == 1 and all(.shown and .harm == "value")'
    run -1 sh kept/findings/*/reproduce.sh
    says "$2"
    run -0 sh kept/findings/*/reproduce.sh off
}

@test "a campaign's finding is shown by a stock opt, from any folder, and merge keeps that" {
    drops_memmove >in.ll
    on_corpus -1 in.ll --target llvm:memcpyopt --out c
    findings_hold c 'all(.shown and .whole != null and .output != .right_output)'
    run -0 storeproof merge all c
    finding=("$PWD"/all/findings/*)
    for part in 'opt-22 -S -passes=memcpyopt before.ll' llvm.memmove 'LLVM 22.' 'The whole of `-O2`'; do
        grep -qF -- "$part" "${finding[0]}/report.md"
    done
    cp "${finding[0]}/reproduce.sh" alone.sh
    mkdir tmp
    cd /
    TMPDIR=$OLDPWD/tmp PATH=/usr/bin:/bin run -1 "$OLDPWD/alone.sh"
    [[ -z $(ls "$OLDPWD/tmp") ]]
    run -0 "${finding[0]}/reproduce.sh" off
    OPT=no-such-opt run -2 "${finding[0]}/reproduce.sh"
    OPT=false run -2 "${finding[0]}/reproduce.sh"
}

@test "the report names the versions that have the fault, and the script takes another" {
    needs_program opt-19
    drops_memmove >in.ll
    run -1 storeproof check in.ll --target llvm:memcpyopt --out kept
    findings_hold kept '.[0].versions | any(.has == false and (.version | startswith("19.")))'
    grep -q '`19\..*does not show it' kept/findings/*/report.md
    ln -s "$(command -v opt-19)" fixed
    OPT=./fixed run -0 sh kept/findings/*/reproduce.sh
}

@test "a callee sees its arguments, a local that has escaped, and the caller sees an unwinding" {
    cat >in.ll <<'END'
declare void @look(i32)
declare void @throw() memory(inaccessiblemem: readwrite)
define void @f(ptr %slot, ptr noalias %out) {
  %local = alloca i32
  store ptr %local, ptr %slot
  store i32 77, ptr %local
  call void @look(i32 41)
  store i8 5, ptr %out
  call void @throw()
  store i8 6, ptr %out
  ret void
}
END
    shows 's/i32 41/i32 42/' 'at the call @look, argument 1 is 0x2a'
    shows 's/i32 77/i32 78/' 'at the call @look, byte %local is 0x4e'
    shows 's/i8 5,/i8 4,/' 'on unwinding, byte %out is 0x4'
    shows '/call void @look/d' 'it calls @look'
    sed -i 's/inaccessiblemem: readwrite/none/' in.ll
    shows 's/i8 5,/i8 4,/' 'on unwinding, byte %out is 0x4'
}

@test "what C cannot say goes through IR, and so does another machine's function" {
    cat >in.ll <<'END'
target datalayout = "E-p:32:32"
declare <2 x i7> @take(ptr byval([4 x i8]) align 1, i100)
define internal fastcc { i100, <2 x i7> } @f(ptr %p, i100 %x) {
  %wide = xor i100 %x, 18446744073709551616
  store i8 9, ptr %p
  %v = call <2 x i7> @take(ptr byval([4 x i8]) align 1 %p, i100 %x)
  %w = add <2 x i7> %v, <i7 1, i7 2>
  %half = insertvalue { i100, <2 x i7> } poison, i100 %wide, 0
  %r = insertvalue { i100, <2 x i7> } %half, <2 x i7> %w, 1
  ret { i100, <2 x i7> } %r
}
END
    shows 's/18446744073709551616/0/' 'part 1 of the result'
    shows 's/i7 2>/i7 3>/' 'part 3 of the result'
    shows 's/i8 9/i8 8/' 'at the call @take, byte %p is 0x8'
}

@test "a volatile access is counted, and its value is seen" {
    printf 'define void @f(ptr %%p) {\n  store volatile i16 7, ptr %%p\n  store i16 9, ptr %%p\n  ret void\n}\n' >in.ll
    shows 's/store volatile/store/' 'it makes a volatile store'
    shows 's/i16 7/i16 263/' 'at the volatile store, byte %p+1 is 0x1'
}

@test "bits that are left uninitialised are not right by chance" {
    cat >in.ll <<'END'
declare void @look(ptr)
define void @f(ptr dereferenceable(8) %p) {
  %local = alloca i32, align 4
  call void @llvm.lifetime.start.p0(ptr %local)
  store i32 0, ptr %local
  ; here
  call void @look(ptr %local)
  ret void
}
END
    shows 's/; here/call void @llvm.lifetime.start.p0(ptr %local)/' 'byte %local is 0xa5'
    shows 's/; here/%old = load i63, ptr %p\nbr label %next\nnext:\nstore i63 %old, ptr %p/' 'byte %p+7 is 0x80'
}

@test "names stay text in the script and in the report" {
    name='a'\''b $(touch hit) `touch hit` ``` <b>@you</b> \22\0AEND\0A# x ??/ \5C'
    cat >in.ll <<END2
; END
@"g$name" = global i8 0
declare void @"h$name"()
define void @"f$name"() {
  store i8 1, ptr @"g$name"
  call void @"h$name"()
  ret void
}
END2
    shows 's/store i8 1/store i8 2/' 'touch hit'
    [[ -z $(find . -name hit) ]]
    grep -qF '<b>' kept/findings/*/report.md
    # Outside of fences and code spans, nothing of the name is left.
    awk '/^````/ { inside = !inside; next } !inside' kept/findings/*/report.md | sed 's/```` .* ````//' >prose
    run -1 grep -e '<b>' -e '^# x' prose
}

@test "a crash has a script, which runs a relative command from where it was given" {
    llvm_store f 1 >in.ll
    printf '#!/bin/sh\n[ -e fixed ] && exec cat\nkill -SEGV $$\n' >filter
    chmod +x filter
    run -1 storeproof check in.ll --target cmd-ll:./filter --out kept
    findings_hold kept 'all(.kind == "crash" and .shown)'
    cd kept/findings/*
    run -1 sh reproduce.sh
    run -0 sh reproduce.sh off
    touch "$OLDPWD/fixed"
    run -0 sh reproduce.sh
}

@test "what running cannot show has a report, and no script" {
    llvm_store f 1 >in.ll
    run -1 storeproof check in.ll --target "cmd-ll:sed 's/align 4/align 8/'" --out kept
    wrong_value >pair.ll
    run -1 storeproof check pair.ll --out kept
    findings_hold kept 'length == 2 and all(.shown == false)'
    [[ $(grep -l '^Expected `' kept/findings/*/report.md | wc -l) == 2 ]]
    run -2 ls kept/findings/*/reproduce.sh
}
