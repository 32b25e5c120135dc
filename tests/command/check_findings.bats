#!/usr/bin/env bats
# `check --out`, `--known` and `--baseline`: what is kept, and what is excused.

load ../support/common
load ../support/faults
load ../support/programs

count_findings() {
    find "$1/findings" -name finding.json | wc -l
}

# Writes before.ll and after.ll, in which so many functions differ.
write_faults() {
    for ((i = 0; i < $1; i++)); do llvm_store "f$i" 1; done >before.ll
    sed 's/i32 1/i32 2/' before.ll >after.ll
}

@test "--out removes nothing of the user's" {
    write_faults 1
    mkdir .staging && echo mine >.staging/notes
    run -1 storeproof check before.ll after.ll --out .
    finding=(findings/*)
    echo mine >"${finding[0]}/notes"
    run -1 storeproof check before.ll after.ll --out .
    run -0 storeproof fuzz --target core --runs 20 --seed 1 -j1 --out . --known findings
    [[ $(cat .staging/notes "${finding[0]}/notes") == $'mine\nmine' ]]
    run -2 ls -d .storeproof*
}

@test "checks that share a folder keep their findings, whatever is damaged there" {
    write_faults 2
    mkdir -p kept/findings/damaged && echo '{' >kept/findings/damaged/finding.json
    # The filter runs while the outer check has the folder open.
    run -1 storeproof check before.ll --function f0 --out kept \
        --target 'cmd-ll:storeproof check before.ll after.ll --function f1 --out kept >&2; cat after.ll'
    [[ $(count_findings kept) == 3 ]]
    own=(kept/findings/f1*)
    : >"${own[0]}/finding.json"
    run -1 storeproof check before.ll after.ll --function f1 --out kept
    run -1 storeproof run --replay "${own[0]}"
}

@test "a finding whose name another cause has gets its own" {
    write_faults 1
    run -1 storeproof check before.ll after.ll --out kept
    sed -i 's/"cause": "/&other /' kept/findings/*/finding.json
    run -1 storeproof check before.ll after.ll --out kept
    [[ $(count_findings kept) == 2 ]]
}

@test "a closed pipe loses no finding, record or exit status" {
    write_faults 20
    mkfifo pipe
    # shellcheck disable=SC2094 # it opens both ends, to close the reader's
    run -1 env --default-signal=PIPE sh -c 'exec 4<>pipe 5>pipe 4<&-; exec storeproof check before.ll after.ll --out kept >&5 2>&5'
    [[ $(count_findings kept) == 20 && $(grep -c refuted kept/records/*) == 20 ]]
}

@test "an interrupt loses no finding that waits behind a slow check" {
    { remainder hard && read_between wrong; } | ssa_file before.ssa
    { long_remainder hard && read_between wrong | without_first_store; } | ssa_file after.ssa
    storeproof check before.ssa after.ssa --timeout 100 --jobs 2 --out kept 3>&- &
    for _ in {1..200}; do
        ! compgen -G 'kept/findings/*' || break
        sleep 0.1
    done
    kill $!
    run -1 storeproof run --replay kept/findings/*
}

@test "a finding holds only its function and what that needs, and stays good" {
    needs_program opt-22
    cat >in.ll <<'END'
%pair = type { i32, i32 }
$shared = comdat any
@0 = global i32 5
@1 = global %pair zeroinitializer
@unrelated = global i32 0

define linkonce_odr void @shared(ptr %p) comdat {
  store i32 3, ptr @unrelated
  store i32 3, ptr @0
  ret void
}

define void @"odd name"(ptr %p) #0 {
  store i32 7, ptr @1, align 4, !nontemporal !0
  call void @shared(ptr %p)
  ret void
}

attributes #0 = { nounwind }
!0 = !{i32 1}
END
    plant_opt opt 's/store i32 7/store i32 8/'
    run -1 storeproof check in.ll --target llvm:dse --opt ./opt --out kept
    finding=(kept/findings/*)
    run -1 grep -r unrelated "${finding[0]}"
    run -1 storeproof run --replay "${finding[0]}"
    run -1 storeproof recheck kept
    run -0 storeproof recheck kept --opt opt-22
    run -0 storeproof reduce "${finding[0]}"
    run -0 storeproof report kept -o page.html
    grep -q 'odd name' page.html
}

@test "a finding keeps the callees that its pass needs" {
    needs_program opt-22
    { llvm_store callee 7 && llvm_store unrelated 1; } >in.ll
    printf 'define i32 @g(ptr %%p, i1 %%c) {\n  br i1 %%c, label %%a, label %%b\na:\n  call void @callee(ptr %%p)\n  ret i32 0\nb:\n  ret i32 1\n}\n' >>in.ll
    # The fault shows only once the call is inlined.
    plant_opt opt '/define i32 @g/,/^}/ { /store i32 7/,$ s/ret i32 1/ret i32 2/ }'
    run -1 storeproof check in.ll --function g --target llvm:inline --opt ./opt --out kept
    run -1 grep -r unrelated kept/findings
    run -1 storeproof recheck kept
}

@test "a finding in .ssa holds only the globals that it uses" {
    printf '@%s = global i32 0\n' used unrelated >pairs.ll
    { llvm_store src 1 && llvm_store tgt 2; } | sed 's/ptr %p, align/ptr @used, align/' >>pairs.ll
    llvm_store other 1 | sed 's/ptr %p, align/ptr @unrelated, align/' >>pairs.ll
    storeproof opt pairs.ll --passes deadcode -o pairs.ssa
    run -1 storeproof check pairs.ssa --out kept
    run -1 grep -r unrelated kept/findings
    run -1 storeproof run --replay kept/findings/*
}

@test "the finding of a pair in one file replays with its own harm" {
    dropped_undef >pair.ll
    run -1 storeproof check pair.ll --out kept
    run -1 --separate-stderr storeproof run --replay kept/findings/* --json
    json_holds '.[0].counterexample.harm == "tolerated"'
    run -0 storeproof check pair.ll --known kept
}

@test "--known excuses the faults that it holds, and no other in the same function" {
    needs_program opt-22
    { echo '; RUN: opt -passes=dse %s' && llvm_store f 1 && llvm_store g 5; } >test.ll
    plant_opt aligns '/i32 1/s/align 4/align 8/'
    plant_opt changes '/i32 1/s/align 4/align 8/; s/store i32 1/store i32 2/'
    run -1 storeproof check --lit test.ll --opt ./aligns --out old
    llvm_store added 9 >>test.ll
    run -0 --separate-stderr storeproof check --lit test.ll --opt ./aligns --known old --out new --json
    json_holds 'map(select(.known) | [.function, .harm]) == [["f", "undefined"]]'
    warns_once "1 known"
    [[ $(count_findings new) == 0 ]]
    run -1 storeproof check test.ll --target llvm:dse --opt ./changes --known old --json
    json_holds 'map(select(.harm) | [.harm, .known]) == [["value", null]]'
    run -2 storeproof check test.ll test.ll --known misspelt
}

@test "--known finds a pair among namesakes, and one whose callee is cut off" {
    printf 'define i8 @f(i8 %%a, i8 %%b, i8 %%c) {\n  ret i8 1\n}\n' >other.ll
    sed 's/ret i8 1/ret i8 2/' other.ll >other-after.ll
    run -1 storeproof check other.ll other-after.ll --out first
    printf 'define void @g() {\n  ret void\n}\ndefine ptr @f() {\n  ret ptr @g\n}\n' >before.ll
    sed 's/ptr @g/ptr null/' before.ll >after.ll
    run -1 storeproof check before.ll after.ll --out second
    run -1 storeproof check before.ll after.ll --known first
    run -0 storeproof check before.ll after.ll --known first --known second
}

@test "--known excuses a campaign's fault in other code" {
    needs_program opt-22
    plant_opt opt '/store volatile/d'
    run -1 storeproof fuzz --target llvm:dse --opt ./opt --first --seed 1 -j1 --out campaign
    finding=(campaign/findings/*)
    sed 's/@f(/@renamed(/' "${finding[0]}/input.ll" >other.ll
    run -1 storeproof check other.ll --target llvm:dse --opt ./opt
    run -0 storeproof check other.ll --target llvm:dse --opt ./opt --known campaign
}

@test "--baseline excuses what that opt does too, and no worse harm" {
    needs_program opt-22
    { echo '; RUN: opt -passes=dse %s' && llvm_store f 1; } >test.ll
    plant_opt aligns 's/align 4/align 8/'
    plant_opt changes 's/align 4/align 8/; s/store i32 1/store i32 2/'
    run -0 --separate-stderr storeproof check --lit test.ll --opt ./aligns --baseline ./aligns --json
    json_holds 'map([.harm, .inherited]) == [["undefined", true]]'
    warns_once "1 as in the baseline"
    run -1 storeproof check --lit test.ll --opt ./aligns --baseline opt-22
    run -1 storeproof check test.ll --target llvm:dse --opt ./changes --baseline ./aligns
    run -2 storeproof check --lit test.ll --baseline ./missing
    run -2 storeproof check test.ll test.ll --baseline opt-22
}

@test "--baseline excuses the same difference outside the functions, and no other" {
    needs_program opt-22
    { echo '@g = global i32 5' && llvm_store f 1; } >test.ll
    plant_opt six 's/global i32 5/global i32 6/'
    plant_opt seven 's/global i32 5/global i32 7/'
    plant_opt adds '/^@g/a define i8 @new() { ret i8 1 }'
    plant_opt adds_other '/^@g/a define i8 @new() { ret i8 2 }'
    check=(storeproof check test.ll --target llvm:dse)
    run -0 --separate-stderr "${check[@]}" --opt ./six --baseline ./six
    warns_once "1 as in the baseline"
    run -3 "${check[@]}" --opt ./six --baseline opt-22
    run -3 "${check[@]}" --opt ./six --baseline ./seven
    run -0 "${check[@]}" --opt ./adds --baseline ./adds
    run -3 "${check[@]}" --opt ./adds --baseline ./adds_other
}

@test "a crash is excused only by the same crash" {
    llvm_store f 1 >in.ll
    for complaint in first second; do
        # shellcheck disable=SC2016 # it is the script's
        printf '#!/bin/sh\ncase "$* $(cat)" in *--version*) echo LLVM version 22.0.0 ;;
            *dse*define*) echo "Assertion %s failed" >&2; kill -ABRT $$ ;; esac\n' $complaint >$complaint
        chmod +x $complaint
    done
    run -1 storeproof check in.ll --target llvm:dse --opt ./first --out old
    run -0 storeproof check in.ll --target llvm:dse --opt ./first --known old
    run -1 storeproof check in.ll --target llvm:dse --opt ./second --known old
    run -0 storeproof check in.ll --target llvm:dse --opt ./first --baseline ./first
    run -1 storeproof check in.ll --target llvm:dse --opt ./second --baseline ./first
}
