#!/usr/bin/env bats
# `check --target`: each kind of target, and each way in which one can fail.

load ../support/common
load ../support/programs

# An opt of LLVM 22 that runs the given shell code in place of the pass `dse` on real input.
mock_opt() {
    cat >opt <<END
#!/bin/sh
case "\$*" in *--version*) echo 'LLVM version 22.0.0git' && exit ;; esac
input=\$(cat)
case "\$* \$input" in *dse*define*) $1 ;; esac
echo "\$input"
END
    chmod +x opt
}

# Waits for each process to end. One that nobody has reaped yet has ended too.
all_end() {
    for pid in "$@"; do
        for _ in {1..100}; do
            grep -qs '^State:.[^Z]' "/proc/$pid/status" || continue 2
            sleep 0.1
        done
        echo "process $pid is still running"
        return 1
    done
}

@test "the core's rewrites are checked one by one, each with its pass and rule" {
    { overwrite f | sed 's/  ret/  store %p, i32 3\n  ret/' && read_between g; } | ssa_file in.ssa
    run -0 storeproof check in.ssa --target core:dse --json
    json_holds 'map([.function, .verdict, .changed, .pass]) ==
        [["f", "proved", true, "dse"], ["f", "proved", true, "dse"], ["g", "proved", false, null]]'
    json_holds '.[:2] | all(.rule | length > 0) and (map(.line) | sort == [3, 4])'
}

@test "a filter's output is checked" {
    { overwrite f && read_between g; } | ssa_file in.ssa
    run -1 storeproof check in.ssa --target "cmd:grep -v 'i32 1'" --json
    json_holds 'map(.verdict) == ["proved", "refuted"]'
}

@test "a filter that crashes, hangs or writes nonsense has a fault of that kind" {
    overwrite f | ssa_file in.ssa
    while IFS='|' read -r command kind reason; do
        run -1 storeproof check in.ssa --target "cmd:$command" --timeout 1 --json
        json_holds ".[0] | .kind == \"$kind\" and (.reason | contains(\"$reason\"))"
    done <<'END'
kill -SEGV $$|crash|signal 11
echo oops >&2; exit 3|crash|status 3
sleep 100|hang|within 1 s
echo nonsense|invalid|line 1
sed s/@f/@g/|invalid|no function @f
sed 's/%q: ptr/%q: i8/'|invalid|differ
END
}

@test "a target's limit counts processor time, and not the wait for a processor" {
    needs_program taskset
    overwrite f | ssa_file in.ssa
    cpu=$(taskset -cp $$ | sed 's/.* //; s/[-,].*//')
    # It spins for 0.15 s of its own time. Ten rivals stretch that far past its limit.
    cat >spin <<'END'
#!/bin/bash
while read -ra stat </proc/$$/stat && ((stat[13] + stat[14] < 15)); do :; done
cat
END
    chmod +x spin
    rivals=()
    for _ in {1..10}; do
        taskset -c "$cpu" timeout 60 sh -c 'while :; do :; done' 3>&- &
        rivals+=($!)
    done
    run taskset -c "$cpu" storeproof check in.ssa --target cmd:./spin --timeout 0.6 --json
    kill "${rivals[@]}"
    json_holds 'map(.verdict) == ["proved"]'
    run -1 storeproof check in.ssa --target 'cmd:while :; do :; done' --timeout 0.1 --json
    json_holds '.[0].kind == "hang"'
}

@test "a filter that does not exist is bad usage" {
    overwrite f | ssa_file in.ssa
    run -2 storeproof check in.ssa --target cmd:./absent
    says "not found"
}

@test "a crash is kept as a finding, whose command shows it again" {
    overwrite f | ssa_file in.ssa
    run -1 storeproof check in.ssa --target "cmd:echo 'no luck' >&2; exit 9" --out kept
    run -1 sh -c "$(jq -r 'select(.kind == "crash").replay' kept/findings/*/finding.json)"
    says "crash"
}

@test "an interrupt or a kill leaves nothing that a target started" {
    overwrite f | ssa_file in.ssa
    for signal in INT KILL; do
        rm -f pids
        env --default-signal=INT storeproof check in.ssa --timeout 100 \
            --target 'cmd:sleep 100 & echo $$ $! >pids; wait' 3>&- &
        until [[ -s pids ]]; do kill -0 $! && sleep 0.05 || return; done
        kill -s "$signal" $!
        read -ra started <pids
        all_end $! "${started[@]}"
    done
}

@test "an interrupt leaves no worker" {
    needs_program pgrep
    { remainder src && long_remainder tgt; } | ssa_file hard.ssa
    env --default-signal=INT storeproof check hard.ssa --timeout 100 3>&- &
    until worker=$(pgrep -P $!); do kill -0 $! && sleep 0.05 || return; done
    kill -s INT $!
    all_end $! "$worker"
}

@test "an LLVM pipeline is checked pass by pass" {
    needs_llvm
    llvm_overwrite f >in.ll
    run -0 storeproof check in.ll --target llvm:instsimplify,sroa,dse --json
    json_holds 'map([.pass, .changed, .verdict]) ==
        [["instsimplify", true, "proved"], ["sroa", false, "proved"], ["dse", true, "proved"]]'
    run -2 storeproof check in.ll --target llvm:dse,nothing
    says "nothing"
}

@test "each language can be given to a target of the other" {
    needs_llvm
    overwrite f | ssa_file in.ssa
    llvm_overwrite f >in.ll
    for case in in.ssa,llvm:dse "in.ssa,cmd-ll:grep -v 'i32 1,'" in.ll,core:dse "in.ll,cmd:grep -v 'i32 1'"; do
        run -0 storeproof check "${case%%,*}" --target "${case#*,}" --json
        json_holds 'map([.changed, .verdict]) == [[true, "proved"]]'
    done
}

@test "an older opt runs the passes" {
    needs_llvm
    needs_program opt-19
    { echo 'target triple = "i386-unknown-linux-gnu"' && llvm_overwrite f; } >in.ll
    run -0 storeproof check in.ll --target llvm:dse --opt opt-19 --opt-arg -verify-each --json
    json_holds 'map([.pass, .changed, .verdict]) == [["dse", true, "proved"]]'
    run -2 storeproof check in.ll --target llvm:dse --opt opt-19 --opt-arg -no-such-option
    says "no-such-option"
    sed -i 's/ptr %p,/ptr captures(none) %p,/' in.ll
    run -2 storeproof check in.ll --target llvm:dse --opt opt-19
    says "does not run on this"
}

# Prints a module for the triple, whose function returns the first byte of a stored 0x0102.
first_byte() {
    printf '; "a\nsource_filename = "b;" /* c */ target triple = "%s"\n' "$1"
    printf 'define i8 @f(ptr %%p) {\n  store i16 258, ptr %%p\n  %%v = load i8, ptr %%p\n  ret i8 %s\n}\n' "$2"
}

@test "a module without a data layout has its triple's, as in opt" {
    needs_llvm
    needs_program opt-22
    for case in 's390x-linux-gnu 1 2' 'i386-linux-gnu 2 1' 'nosuch 2 1'; do
        read -r triple right wrong <<<"$case"
        first_byte "$triple" %v >in.ll
        first_byte "$triple" "$right" >right.ll
        first_byte "$triple" "$wrong" >wrong.ll
        run -0 storeproof check in.ll right.ll
        run -1 storeproof check in.ll wrong.ll
        says 'wrong.ll:6'
    done
    # Here the layout gives an i64 that has no `align` one of 8, where the default is 4.
    printf 'target triple = "x86_64-linux-gnu"\ntarget datalayout = ""\n' >in.ll
    printf 'define void @f(ptr %%p) {\n  store i64 0, ptr %%p\n  ret void\n}\n' >>in.ll
    opt-22 -S in.ll -o read.ll
    run -0 storeproof check --json in.ll read.ll
    json_holds 'map(.changed) == [false]'
    first_byte s390x-linux-gnu %v | llvm-as-22 -o in.bc
    run -0 storeproof check in.bc <(first_byte s390x-linux-gnu 1)
}

@test "an opt that takes no data layout from the triple is given it" {
    needs_llvm
    needs_program opt-16
    first_byte s390x-linux-gnu %v | sed 's|/\* c \*/||' >in.ll
    grep -v triple in.ll >bare.ll
    run -0 storeproof check in.ll --target llvm:gvn --opt opt-16
    run -0 storeproof check bare.ll --target llvm:gvn --opt opt-16 --opt-arg -mtriple=s390x-linux-gnu
}

@test "a wrong pass of an opt is named, and kept" {
    needs_llvm
    llvm_overwrite f >in.ll
    # shellcheck disable=SC2016 # for the mock to expand
    mock_opt 'input=$(echo "$input" | grep -v "store i32 %y")'
    run -1 storeproof check in.ll --target llvm:sroa,dse,gvn --opt ./opt --out kept --json
    json_holds 'map(select(.verdict == "refuted").pass) == ["dse"]'
    run -0 cat kept/findings/*/finding.json
    json_holds '.[0] | .kind == "miscompile" and .pass == "dse" and .version == "22.0.0git"'
    run -1 storeproof check kept/findings/*/before.ll kept/findings/*/after.ll
}

@test "an opt's crash, its verifier's error and output that only it reads are told apart" {
    needs_llvm
    llvm_overwrite f >in.ll
    mock_opt 'exit 1'
    run -1 storeproof check in.ll --target llvm:dse --opt ./opt --json
    json_holds '.[0] | .kind == "crash" and .pass == "dse"'
    mock_opt 'echo "LLVM ERROR: Broken module found" >&2; kill -ABRT $$'
    run -1 storeproof check in.ll --target llvm:dse --opt ./opt --json
    json_holds '.[0].kind == "invalid"'
    mock_opt 'echo "syntax from the future"'
    run -3 storeproof check in.ll --target llvm:dse --opt ./opt --json
    json_holds '.[0] | .verdict == "unknown" and (has("kind") | not)'
    run -2 storeproof check in.ll --target llvm:dse --opt ./absent
    says "does not give an LLVM version"
}
