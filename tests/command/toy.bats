#!/usr/bin/env bats
# A compiler that is one file and one row of the table: tests/toy/toy.c.
# shellcheck disable=SC2154 # bats's `run` sets $stderr

load ../support/common

write_wrong() {
    printf '%s\n' 'set 1 5' 'set 2 7' 'show 3' 'show 2' 'set 4 1' 'set 2 8' >wrong.toy
}

@test "check proves, refutes, and refuses bad input" {
    printf '%s\n' 'set 2 7' 'set 2 8' 'show 2' >right.toy
    run -0 storeproof-toy check --json right.toy --target toy
    json_holds 'map([.pass, .verdict]) == [["drop", "proved"]]'
    write_wrong
    run -1 storeproof-toy check wrong.toy --target toy --out kept
    cmp wrong.toy kept/findings/*/before.toy
    run -0 storeproof-toy check wrong.toy --target toy --known kept
    echo 'jump 3' >>wrong.toy
    run -2 storeproof-toy check wrong.toy --target toy
    says 'wrong.toy:7: error: expected'
}

@test "reduce keeps only the lines that matter" {
    write_wrong
    run --separate-stderr -0 storeproof-toy reduce wrong.toy --target toy
    [[ $output == $'set 2 7\nshow 2\nset 2 8' && $stderr == *'6 lines reduced to 3'* ]]
}

@test "a campaign finds the fault, recheck sees it fixed, and report shows it" {
    run --separate-stderr -1 storeproof-toy fuzz --json --target toy --runs 40 --seed 1 --jobs 2 --out c
    json_holds '.[0] | .programs == 40 and .proved > 0 and .refuted > 0 and .findings > 0'
    output=$(jq -c . c/findings/*/finding.json) json_holds 'all(.pass == "drop" and .reduced and .instructions <= 4)'
    run -1 storeproof-toy recheck c
    says 'still failing'
    TOY_IS_FIXED=1 run -0 storeproof-toy recheck c
    run -0 storeproof-toy report c
    grep -q 'show [0-9]' c/report.html
    run -0 storeproof-toy fuzz --target toy --runs 40 --seed 2 --known c
}

@test "a campaign takes a corpus and a baseline" {
    mkdir corpus
    write_wrong
    mv wrong.toy corpus
    run -1 storeproof-toy fuzz --target toy --runs 1 --corpus corpus --out c
    output=$(jq -c . c/findings/*/finding.json) json_holds 'map(.source) == ["corpus/wrong.toy"]'
    run --separate-stderr -0 storeproof-toy fuzz --json --target toy --runs 20 --seed 1 --baseline storeproof-toy
    json_holds '.[0] | .inherited > 0 and .refuted == 0'
    printf '#!/bin/sh\nTOY_IS_FIXED=1 exec storeproof-toy "$@"\n' >fixed
    chmod +x fixed
    run -1 storeproof-toy fuzz --target toy --runs 20 --seed 1 --baseline ./fixed --out d
}
