#!/usr/bin/env bats
# Harm in campaigns, and in `reduce`, `recheck` and `merge`: one is never traded for another.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031 # bats sets $stderr and $output; quoted text is literal
load ../support/common
load ../support/faulty
load ../support/planted

@test "a campaign records what is tolerated, and fails on it only when told to" {
    needs_llvm
    spreads_poison >a.ll
    on_corpus -0 a.ll --target llvm:gvn --out c
    json_holds '.[0] | .findings == 1 and .failing == 0 and .refuted_tolerated == 1
        and .harms == {value: 0, undefined: 0, race: 0, tolerated: 1}'
    output=$stderr says '1 refuted by a tolerated looseness'
    findings_hold c '.[0] | .harm == "tolerated" and .looseness == "poison-spreads"
        and .otherwise == "proved"'
    output=$(<c/campaign.json) json_holds '.[0].sittings[0].counts.refuted_tolerated == 1'
    on_corpus -1 a.ll --target llvm:gvn --fail-on tolerated
    on_corpus -0 a.ll --target llvm:gvn --fail-on tolerated --known c
    run -1 storeproof recheck c
    run -0 storeproof recheck c --fail-on value,undefined,race
    says '1 of 1 findings are not fixed'
}

@test "a crash fails whatever --fail-on says" {
    run -1 storeproof fuzz --target 'cmd:exit 9' --runs 1 --fail-on race --out c
    findings_hold c '.[0] | .kind == "crash" and .harm == "value"'
    run -1 storeproof recheck c --fail-on race
}

@test "what one pass is forgiven does not hide a later pass's wrong value" {
    needs_llvm
    spreads_and_drops >a.ll
    on_corpus -1 a.ll --target llvm:gvn,memcpyopt --out c
    findings_hold c 'map([.pass, .harm]) == [["memcpyopt", "value"]]'
}

@test "a known tolerated finding does not hide a wrong value planted in its pass" {
    needs_llvm
    needs_program opt-22
    # The fault reduces to much the same function as the looseness does.
    spreads_poison | sed 's/^  %narrow.*/  %at = getelementptr i8, ptr %p, i64 2\n&/
        s/i16, ptr %p/i16, ptr %at/' >a.ll
    on_corpus -0 a.ll --target llvm:gvn --out known
    findings_hold known 'map(.harm) == ["tolerated"]'
    plant_in_opt wrong-shift 's/(= lshr i32 [^,]+), 16$/\1, 8/'
    on_corpus -1 a.ll --target llvm:gvn --opt ./wrong-shift --known known --out new
    findings_hold new 'map([.harm, .change]) == [["value", "adds lshr"]]'
    shows_planted_fault new/findings/*/before.ll gvn ./wrong-shift
    # With the stock pass, only the looseness is left of the function as it was found.
    cp new/findings/*/input.ll new/findings/*/before.ll
    run -0 storeproof recheck new --target llvm:gvn --json
    json_holds '.[0] | .status == "fixed" and .stored_harm == "value" and .harm == "tolerated"'
    run -3 storeproof reduce new/findings/* --target llvm:gvn
    says 'There is another (miscompile, tolerated)'
}

@test "a known wrong value does not hide an unlike one with the same cause" {
    store_and_fill >a.ssa
    on_corpus -1 a.ssa --target 'cmd:sed /store/d' --out known
    on_corpus -0 a.ssa --target 'cmd:sed /store/d' --known known
    on_corpus -1 a.ssa --target 'cmd:sed /fill/d' --known known --out new
    [ "$(jq .cause known/findings/*/finding.json)" = "$(jq .cause new/findings/*/finding.json)" ]
}

@test "a known wrong value does not hide another in the same function" {
    store_and_fill >a.ssa
    both='cmd:sed /i8.77/d\;/fill/d'
    for first in i8.77 fill; do
        on_corpus -1 a.ssa --target "cmd:sed /$first/d" --out "$first"
        on_corpus -1 a.ssa --target "$both" --known "$first"
        json_holds '.[0] | .findings == 1 and .known == 1'
        run -1 storeproof check a.ssa --target "$both" --known "$first"
    done
    run -0 storeproof check a.ssa --target "$both" --known i8.77 --known fill
}

@test "the baseline's fault in a function does not excuse another there" {
    needs_llvm
    needs_program opt-22
    spreads_and_drops >a.ll
    plant_in_opt fills-with-one 's/(memset[^,]+), i8 0,/\1, i8 1,/'
    on_corpus -1 a.ll --target llvm:memcpyopt --opt ./fills-with-one --baseline opt-22 --out c
    findings_hold c 'map(.harm) == ["value"]'
    shows_planted_fault c/findings/*/before.ll memcpyopt ./fills-with-one
}

@test "reduce takes a file's worst fault, and keeps its harm under a whole pipeline" {
    needs_llvm
    { spreads_poison && drops_memmove; } >a.ll
    for passes in gvn,memcpyopt 'default<O2>'; do
        run -0 storeproof reduce a.ll --target "llvm:$passes" -o small.ll --json
        json_holds '.[0] | .harm == "value" and .instructions == 4'
        grep -q 'call void @llvm.memmove' small.ll
    done
    run -0 storeproof reduce a.ll --target llvm:gvn,memcpyopt --function loose --json
    json_holds '.[0] | .pass == "gvn" and .looseness == "poison-spreads"'
}

# A finding that holds a whole file: stored FOLDER FILE FUNCTION TARGET
stored() {
    mkdir "$1"
    cp "$2" "$1/before.ll"
    jq -n '{format: 1, name: "old", kind: "miscompile", language: "ll", function: $f, target: $t}
        | if $f == "" then del(.function) else . end' --arg f "$3" --arg t "$4" >"$1/finding.json"
}

@test "recheck finds a fault behind any number of functions, and only the finding's own" {
    needs_llvm
    for n in $(seq 130); do printf 'define void @f%d() {\n  ret void\n}\n' "$n"; done >a.ll
    drops_memmove >>a.ll
    stored live a.ll restart llvm:memcpyopt
    stored whole a.ll '' llvm:memcpyopt
    stored other a.ll f7 llvm:memcpyopt
    stored absent a.ll g llvm:memcpyopt
    run -1 storeproof recheck live
    run -1 storeproof recheck whole
    run -0 storeproof recheck other
    run -2 storeproof recheck absent
    run -2 storeproof recheck live --function restrat
}

@test "recheck does not call fixed what it cannot decide" {
    needs_llvm
    drops_memmove >a.ll
    stored live a.ll restart llvm:memcpyopt
    run -3 storeproof recheck live --target 'cmd-ll:sed s/@restart/@other/'
    says undecided
    # As where a build's pass needs more than it is given alone.
    cp -r "$ROOT/tests/released/campaign/findings/"*memmove* built
    version=$(storeproof --version | grep -o 'LLVM [0-9.]*')
    jq --arg v "${version#LLVM }" '.version = $v | .reduced_target = "llvm:dce"' \
        built/finding.json >new
    mv new built/finding.json
    run -3 storeproof recheck built
    says 'this is the LLVM that had the fault'
}

@test "a campaign that was stored without harms opens whole, and gets them by replay" {
    needs_llvm
    cp -r "$ROOT/tests/released/campaign" old
    again=(storeproof fuzz --target "llvm:memcpyopt,dse" --jobs 1 --seed 1 --prove 0 --json)
    run -1 storeproof recheck old --json
    json_holds 'all(.status == "still failing" and .harm == .stored_harm)
        and (map(.harm) | sort) == ["tolerated", "tolerated", "value", "value"]'
    run -0 storeproof reduce old/findings/*memmove* --json
    json_holds '.[0].harm == "value"'
    run -0 storeproof merge all old --json
    json_holds '.[0] | .programs == 500 and .harms.value == 2 and .harms.tolerated == 2'
    [ "$(ls all/findings)" = "$(ls old/findings)" ]
    drops_memmove >a.ll
    run --separate-stderr -0 "${again[@]}" --corpus a.ll --runs 1 --known old
    run --separate-stderr -1 "${again[@]}" --corpus a.ll --runs 1 --out old
    json_holds '.[0] | .programs == 501 and .findings == 4 and .failing == 2'
}

@test "merge keeps apart two stored findings with one name and two harms" {
    needs_llvm
    cp -r "$ROOT/tests/released/campaign/findings/"*memmove* a
    cp -r "$ROOT/tests/released/campaign/findings/"*drops-a-write-undef* b
    jq --slurpfile a a/finding.json '.name = $a[0].name | .cause = $a[0].cause' b/finding.json >new
    mv new b/finding.json
    run -0 storeproof merge all b a
    findings_hold all 'map(.harm) | sort == ["tolerated", "value"]'
}

@test "correct code, and InstCombine's self-check, fail no campaign" {
    needs_llvm
    for passes in instcombine gvn licm sroa early-cse; do
        run -0 storeproof fuzz --target "llvm:$passes" --runs 100 --seed 1 --prove 0 --jobs 1
    done
}
