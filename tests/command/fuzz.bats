#!/usr/bin/env bats
# Campaigns on the core and on filter commands: counts, findings, folders, merge and recheck.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031 # bats sets $stderr and $output; quoted text is literal
load ../support/common

DROPS_FILLS="cmd:sed '/^  fill /d'"

# Runs a campaign, leaving its summary in $output and its progress in $stderr.
fuzz() {
    run --separate-stderr "$1" storeproof fuzz --json --jobs 1 "${@:2}"
}

finding_holds() {
    output=$(jq -c . "$1"/findings/*/finding.json) json_holds "$2"
}

wait_for() {
    for _ in $(seq 200); do
        compgen -G "$1" >/dev/null && return
        sleep 0.1
    done
    return 1
}

@test "the core's campaign accounts for every changed program, and proves a share" {
    fuzz -0 --target core --runs 300 --seed 1 --timeout 10
    json_holds 'length == 1 and (.[0] | .programs == 300 and .findings == 0 and .refuted == 0
        and .proved > 0 and .tested > .proved and .rewrites_proved >= .proved
        and .changed == .proved + .tested + .bounded + .unknown
        and .reached.situations > 10 and (.reached.rules | length) > 2)'
}

@test "--prove sets the share, and the text summary tells proved from tested" {
    fuzz -0 --target core:dse --runs 40 --seed 1 --prove 100
    json_holds '.[0] | .tested == 0 and .proved > 0'
    run -0 storeproof fuzz --target core --runs 40 --seed 1 --prove 0
    says 'only tested: concrete runs'
    [[ ${lines[-1]} == '40 programs, '*' 0 findings: 0 proved, '* ]]
}

@test "a resumed campaign, on any number of jobs, sees the same programs as a straight one" {
    fuzz -0 --target core --runs 500 --seed 7 --prove 0
    straight=$(jq -c '[.programs, .changed, .rewrites]' <<<"$output")
    fuzz -0 --target core --runs 170 --seed 7 --prove 0 --out c
    fuzz -0 --target core --runs 330 --prove 0 --out c --jobs 3
    json_holds ".[0] | [.programs, .changed, .rewrites] == $straight and .this_run.programs == 330"
}

@test "a target that changes nothing, or refuses everything, is no success" {
    fuzz -3 --target cmd:cat --runs 20
    json_holds '.[0] | .programs == 20 and .changed == 0'
    fuzz -3 --target cmd:no-such-program --runs 2
    json_holds '.[0] | .rejected == 2 and .findings == 0'
}

@test "a miscompilation is reduced, kept, replayed and rechecked" {
    fuzz -1 --target "$DROPS_FILLS" --runs 128 --seed 1 --first --out "it's here"
    finding_holds "it's here" 'length == 1 and (.[0] | .format == 1 and .kind == "miscompile"
        and .seed == 1 and .reduced and .instructions <= 4 and .counterexample != null)'
    cd "it's here"/findings/*
    (($(wc -l <input.ssa) > $(wc -l <before.ssa)))
    run -1 storeproof check before.ssa after.ssa
    run -1 sh -c "$(jq -r .replay finding.json)"
    run -1 storeproof recheck ../..
    says 'still failing'
    run -0 storeproof recheck . --target core --json
    json_holds '.[0].status == "fixed"'
    truncate -s 30 before.ssa
    run -2 storeproof recheck .
    says './before.ssa:'
}

@test "a crash is a finding, and the campaign goes on" {
    fuzz -1 --target 'cmd:in=$(cat); case $in in *memmove*) kill -SEGV $$;; esac; echo "$in"' \
        --runs 24 --seed 1 --out c
    json_holds '.[0] | .programs == 24 and .crashes > 0 and .crashes < 24 and .findings == 1'
    finding_holds c '.[0] | .kind == "crash" and .instructions <= 3'
    grep -q memmove c/findings/*/before.ssa
    run -1 storeproof recheck c
}

@test "invalid output is a finding" {
    fuzz -1 --target "cmd:sed 's/^  fill /  nonsense /'" --runs 20 --seed 1 --first --out c
    finding_holds c '.[0].kind == "invalid"'
    grep -q nonsense c/findings/*/after.ssa
}

@test "a hang is a finding, and does not hold the campaign past its time" {
    SECONDS=0
    fuzz -1 --target 'cmd:sleep 600' --timeout 0.2 --time 1 --out c
    finding_holds c 'length == 1 and .[0].kind == "hang"'
    ((SECONDS < 30))
}

@test "known faults are counted, and fail nothing" {
    fuzz -1 --target "$DROPS_FILLS" --runs 4 --seed 1 --out old
    fuzz -0 --target "$DROPS_FILLS" --runs 4 --seed 1 --out new --known old
    json_holds '.[0] | .findings == 0 and .known > 0 and .refuted > 0'
    [ -z "$(ls new/findings)" ]
}

@test "merge joins counts and findings, and twice is once" {
    fuzz -1 --target "$DROPS_FILLS" --runs 4 --seed 1 --out a
    fuzz -1 --target "$DROPS_FILLS" --runs 6 --seed 2 --out b
    causes=$(jq -s 'map(.cause) | unique | length' {a,b}/findings/*/finding.json)
    run -0 storeproof merge all a b
    run -0 storeproof merge --json all a b all
    json_holds ".[0] | .programs == 10 and .new == 0 and .findings == $causes"
    finding_holds all 'all(.replay | contains("/all/findings/"))'
    run -2 storeproof merge other a missing
    [ ! -e other ]
}

@test "a corpus is run as it is and mutated, and files that cannot serve are named" {
    mkdir -p corpus/inner
    printf 'ssa 1\nfunc @f(%%p: ptr) {\nentry:\n  store %%p, i8 1\n  store %%p, i8 2\n  ret\n}\n' \
        >corpus/inner/good.ssa
    echo junk >corpus/bad.ssa
    fuzz -0 --target core --corpus corpus --runs 101 --seed 1 --prove 0
    json_holds '.[0] | .programs == 101 and .proved == 1 and .reached.features.locals <= 50'
    output=$stderr says 'bad.ssa: warning'
    rm -r corpus/inner
    run -2 storeproof fuzz --target core --corpus corpus --runs 1
    says 'has a function for this target'
}

@test "a running campaign's folder is refused, and is free again after kill -9" {
    storeproof fuzz --target "$DROPS_FILLS" --jobs 1 --time 60 --seed 1 --out c &>log 3>&- &
    pid=$!
    wait_for 'c/findings/*'
    run storeproof fuzz --target "$DROPS_FILLS" --runs 1 --out c
    kill -9 "$pid"
    wait "$pid" || true
    ((status == 2))
    says "another campaign (process $pid)"
    fuzz -1 --target "$DROPS_FILLS" --runs 1 --out c
    run -1 storeproof recheck c
}

@test "a terminating signal ends a campaign with its summary" {
    storeproof fuzz --target core --json --jobs 1 --out c >summary 2>log 3>&- &
    wait_for c/campaign.json
    kill $!
    wait $! || (($? == 3))
    output=$(<summary) json_holds '.[0].findings == 0'
}

@test "a failed write stops the campaign, and resuming finds what was not kept" {
    # The ledger fits in the limit of 1 KiB, and a finding does not.
    export STOREPROOF_FAULT
    STOREPROOF_FAULT=$(STOREPROOF_FAULT=list storeproof-faults | awk '{ print $1; exit }')
    campaign=(storeproof-faults fuzz --target core --first --time 60 --seed 1 --jobs 1 --out c)
    run -2 bash -c 'ulimit -f 1; exec "$@"' - "${campaign[@]}"
    says 'cannot write'
    [ -z "$(ls c/findings)" ]
    run -1 "${campaign[@]}"
    run -1 "${campaign[@]}" --out straight
    [ "$(jq .program c/findings/*/finding.json)" = "$(jq .program straight/findings/*/finding.json)" ]
}

@test "a damaged folder, a later format and another target are refused, and left alone" {
    fuzz -0 --target core --runs 20 --seed 1 --prove 0 --out c
    run -2 storeproof fuzz --target core:dse --runs 1 --out c
    says 'target is `core`'
    for ledger in '{"format": 2}' '{"format": "1"}' '{"format": 1, "sittings": [7]}' '{"form'; do
        echo "$ledger" >c/campaign.json
        run -2 storeproof fuzz --target core --runs 1 --out c
        says c/campaign.json
        [ "$(<c/campaign.json)" = "$ledger" ]
    done
}

@test "a ledger with impossible numbers is refused" {
    fuzz -0 --target core --runs 20 --seed 1 --prove 0 --out c
    mv c/campaign.json whole.json
    for change in '.next = -5' '.seed = "x"' '.id = ""' '.counts.programs = "many"'; do
        jq ".sittings[0] |= ($change)" whole.json >c/campaign.json
        run -2 timeout 20 storeproof fuzz --target core --runs 1 --seed 1 --out c
        says 'c/campaign.json: error: the ledger is damaged'
        run -2 storeproof merge all c
    done
}

@test "an old copy of a sitting does not replace a later one" {
    fuzz -0 --target core --runs 20 --seed 1 --prove 0 --out c
    mkdir old
    jq '.sittings[0] |= (.seconds = 0 | .counts.programs = 1)' c/campaign.json >old/campaign.json
    run -0 storeproof merge --json c old
    json_holds '.[0].programs == 20'
}

# Copies campaign `c` to `bad`, with one finding that claims to be the smaller. It lies at $bad.
copy_with_smaller_finding() {
    local found=(c/findings/*)
    bad=bad/findings/${found[0]##*/}
    rm -rf bad && mkdir -p bad/findings && cp -r "${found[0]}" "$bad"
    jq '.instructions = 1' "${found[0]}/finding.json" >"$bad/finding.json"
}

@test "a damaged finding is an error, and replaces nothing" {
    fuzz -1 --target "$DROPS_FILLS" --runs 4 --seed 1 --out c
    cp -r c/findings whole
    for size in 0 -4 +100; do
        copy_with_smaller_finding
        truncate --size "$size" "$bad/before.ssa"
        for command in 'merge c bad' 'recheck bad' "reduce $bad" "run --replay $bad"; do
            # shellcheck disable=SC2086 # the words are a command line
            run -2 storeproof $command
            says "$bad/before.ssa"
        done
    done
    copy_with_smaller_finding
    rm "$bad/after.ssa"
    run -2 storeproof merge c bad
    says "$bad/after.ssa"
    copy_with_smaller_finding
    sed -i 's/"miscompile"/"other"/' "$bad/finding.json"
    run -2 storeproof recheck bad
    says '"kind" is not'
    copy_with_smaller_finding
    sed -i '/"instructions"/d' "$bad/finding.json"
    run -0 storeproof merge c bad
    diff -r whole c/findings
}

@test "a campaign that was saved with byte order marks and CRLF still opens" {
    fuzz -1 --target "$DROPS_FILLS" --runs 4 --seed 1 --out c
    sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' c/campaign.json c/findings/*/*
    run -0 storeproof merge --json all c
    json_holds '.[0] | .programs == 4 and .findings > 0'
    run -1 storeproof recheck c
}

@test "bad options are refused before any folder is made" {
    for options in '' '--target nothing' '--target core --runs 0' '--target core --prove 101' \
        '--target core --known missing' '--target core --baseline opt' \
        '--target cmd:cat --engine afl'; do
        # shellcheck disable=SC2086 # several words
        run -2 storeproof fuzz --out c $options
        [ ! -e c ]
    done
    run -2 storeproof recheck .
}
