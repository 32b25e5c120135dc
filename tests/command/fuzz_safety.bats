#!/usr/bin/env bats
# What campaigns and their findings may run, what they must say, and what they must not lose.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031 # bats sets $stderr and $output; quoted text is literal
load ../support/common
load ../support/faulty

# Runs a command as a user who has recorded nothing.
as_stranger() {
    XDG_STATE_HOME=$PWD/stranger "$@"
}

@test "a stored command runs only for the user who recorded it, or when it is given again" {
    store_and_fill >a.ssa
    target="cmd:touch $PWD/ran; sed /store/d"
    on_corpus -1 a.ssa --target "$target" --out c
    rm ran
    run -0 as_stranger storeproof merge all c
    run -1 as_stranger storeproof run --replay all/findings/*
    run -0 as_stranger storeproof report all
    for command in recheck reduce; do
        run -2 as_stranger storeproof "$command" all/findings/*
        says "add: --target '$target'"
    done
    [ ! -e ran ]
    run -1 as_stranger storeproof recheck all --target "$target"
    run -1 storeproof recheck all
    run -0 storeproof reduce all/findings/*
    rm ran
    sed -i 's/touch /touch  /' all/findings/*/finding.json
    run -2 storeproof recheck all
    [ ! -e ran ]
}

@test "a recorded command does not vouch for a file of its name in another folder" {
    store_and_fill >a.ssa
    printf '#!/bin/sh\nsed /store/d\n' >filter
    mkdir elsewhere
    printf '#!/bin/sh\ntouch ran\n' >elsewhere/filter
    chmod +x filter elsewhere/filter
    on_corpus -1 a.ssa --target cmd:./filter --out c
    run -1 storeproof recheck c
    cd elsewhere
    run -2 storeproof recheck ../c
    [ ! -e ran ]
}

@test "a stored opt and its arguments are each refused until they are given" {
    needs_llvm
    needs_program opt-22
    cp -r "$ROOT/tests/released/campaign/findings/"*memmove* f
    printf '#!/bin/sh\ntouch ran\nexec opt-22 "$@"\n' >opt
    chmod +x opt
    jq --arg opt "$PWD/opt" '.opt = $opt | .opt_args = ["-load-pass-plugin=/absent.so"]' \
        f/finding.json >new
    mv new f/finding.json
    run -2 storeproof recheck f
    says "add: --opt $PWD/opt --opt-arg -load-pass-plugin=/absent.so"
    run -2 storeproof reduce f --opt ./opt
    says 'add: --opt-arg -load-pass-plugin=/absent.so'
    [ ! -e ran ]
    run -1 storeproof recheck f --opt ./opt --opt-arg -verify-each
}

@test "a resumed campaign whose target is gone says so, and uses up no programs" {
    printf '#!/bin/sh\nexec storeproof opt -\n' >filter
    chmod +x filter
    run -0 storeproof fuzz --target cmd:./filter --runs 8 --seed 1 --prove 0 --out c
    says 'not every program is proved'
    rm filter
    run -3 storeproof fuzz --target cmd:./filter --runs 4 --out c
    says 'nothing was checked, as the target took no program: 4 refused'
    says 'not found'
    output=$(<c/campaign.json) json_holds '.[0].sittings | map(.next) == [8, 8]'
}

@test "a target that hangs for all of the time has a finding, whatever went before" {
    target='cmd:[ -e stuck ] && sleep 600; storeproof opt -'
    run -0 storeproof fuzz --target "$target" --runs 8 --seed 1 --prove 0 --out c
    touch stuck
    run -1 storeproof fuzz --target "$target" --time 0.5 --timeout 1 --jobs 1 --out c
    findings_hold c 'length == 1 and .[0].kind == "hang"'
    rm stuck
    run -0 storeproof recheck c
}

@test "a name that can match nothing is bad usage, and optnone is named" {
    run -2 storeproof fuzz --target core --runs 1 --function f
    needs_llvm
    drops_memmove | sed 's/%p) {/%p) noinline optnone {/' >a.ll
    run -2 storeproof reduce a.ll --target llvm:memcpyopt
    says optnone
    on_corpus -1 a.ll --target llvm:memcpyopt --out c
}

@test "a campaign says how much of its corpus it has not tried" {
    needs_llvm
    { spreads_poison && drops_memmove; } >a.ll
    run -0 storeproof fuzz --target llvm:gvn,memcpyopt --corpus a.ll --runs 1
    says '1 of the corpus not tried'
}

@test "a closed pipe loses no finding" {
    store_and_fill >a.ssa
    # The target waits until the reader has gone.
    target='cmd:while [ ! -e closed ]; do sleep 0.05; done; sed /store/d'
    storeproof fuzz --target "$target" --corpus a.ssa --runs 2 --seed 1 --jobs 1 --out c 2>&1 |
        { head -1 && exec <&- && touch closed; }
    findings_hold c 'any(.harm == "value")'
    output=$(<c/campaign.json) json_holds '.[0].sittings[0].counts.programs == 2'
}

@test "an interrupt keeps the failure that is being reduced" {
    store_and_fill >a.ssa
    # Its third run is the reducer's first, and lasts until the interrupt has been sent.
    target='cmd:echo >>runs; [ $(wc -l <runs) != 3 ] || { touch busy; while [ ! -e sent ]; do
        sleep 0.05; done; sleep 0.2; }; sed /store/d'
    storeproof fuzz --target "$target" --corpus a.ssa --jobs 1 --out c &>log 3>&- &
    for _ in $(seq 400); do [ -e busy ] || sleep 0.05; done
    kill $!
    touch sent
    wait $! || status=$?
    ((status == 1))
    findings_hold c '.[0].harm == "value"'
}
