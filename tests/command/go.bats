#!/usr/bin/env bats
# The Go compiler: builds, files, campaigns and findings. The first run builds its exporter.
# shellcheck disable=SC2154 # bats's `run` sets $stderr
load ../support/common

CASES=$ROOT/tests/cases/go
export STOREPROOF_CACHE=${STOREPROOF_CACHE:-$ROOT/build/go-cache}

needs_go() {
    [[ $(go env GOVERSION 2>/dev/null) =~ go1\.([0-9]+) && ${BASH_REMATCH[1]} -ge 21 ]] ||
        skip "Go 1.21 or later is not installed"
}

# Its faults are known.
needs_go_1_26_3() {
    [[ $(go env GOVERSION 2>/dev/null) == go1.26.3 ]] || skip "Go 1.26.3 is not installed"
}

write_module() {
    printf 'module example\n\ngo 1.21\n' >go.mod
    cat >main.go <<'GO'
package main

//go:noinline
func put(b *[2]byte, x uint16) {
	b[0] = byte(x)
	b[1] = byte(x >> 8)
}

func main() {
	var b [2]byte
	put(&b, 0x201)
	println(b[0], b[1])
}
GO
}

@test "with no Go, or an old one, it says what to install" {
    run -2 env PATH=/nonexistent "$STOREPROOF" go build .
    says "Install Go 1.21 or later"
    printf '#!/bin/sh\necho '\''{"GOROOT": "/", "GOVERSION": "go1.19.8"}'\''\n' >go
    chmod +x go
    run -2 env PATH="$PWD" "$STOREPROOF" go build .
    says "(go1.19.8) is too old"
}

@test "what go build cannot do is refused" {
    run -2 storeproof go vet ./...
    says "use build, install, run or test"
    run -2 storeproof go build -toolexec=time .
    says "-toolexec"
}

@test "gen gives the same Go for the same seed" {
    storeproof gen --emit go --seed 3 --count 20 >a.go
    storeproof gen --emit go --seed 3 --count 20 | cmp - a.go
    storeproof gen --emit go --seed 4 --count 20 >b.go
    run -1 cmp a.go b.go
    run -2 storeproof gen --emit go --size 5
}

@test "go build makes Go's own output, and a warm cache skips nothing" {
    needs_go
    write_module
    go build -o stock .
    for _ in first second; do
        run --separate-stderr -0 storeproof --json --timeout 60 --passes memcombine --function main.put go build -o ours .
        json_holds 'length == 1 and (.[0] | .verdict == "proved" and .pass == "memcombine"
            and .package == "main" and .line == 4)'
        cmp stock ours
        [[ $stderr != *warning* && $stderr != *changes* ]]
    done
    json_holds '.[0].cached'
    run -0 storeproof --out kept --timeout 60 --passes memcombine --function main.put go build -o ours .
    output=$(cat kept/records/*.jsonl) json_holds 'any(.verdict == "proved" and .time)'
    run -0 storeproof report kept
    says '1 proved, 0 refuted'
    echo 'func broken(' >>main.go
    run -2 storeproof go build .
    says "nothing was checked"
}

@test "a generated program runs, and prints the same each time" {
    needs_go
    storeproof gen --emit go --seed 1 --count 150 >main.go
    go build -gcflags='-N -l' -o main main.go
    ./main >first
    ./main | cmp - first
    [[ $(wc -l <first) == 600 ]]
}

@test "check takes a Go file, and says why Go refuses one" {
    needs_go
    run --separate-stderr -0 storeproof check --json --target go - <<'GO'
package p

func Set(p *[2]byte) {
	p[0], p[1] = 1, 2
}
GO
    json_holds 'any(.pass == "memcombine") and all(.verdict == "proved")'
    run -2 storeproof check --target go - <<<'package p; func f() { x := 1 }'
    says "not used"
}

@test "a Go file that no memory pass changes is not passed in silence" {
    needs_go
    run --separate-stderr -0 storeproof check --target go - <<<'package p; func F() int { return 1 }'
    warns_once "changed none"
}

@test "each listed fault is refuted, and a fixed one is not" {
    needs_go_1_26_3
    for name in wide-load chosen-address compared-address variable-shift late-shift wrapped-shift wrapped-low-shift; do
        run --separate-stderr -1 storeproof check --json --target go "$CASES/$name.go"
        json_holds "map(select(.verdict == \"refuted\")) | length == 1 and
            (.[0] | .file == \"$CASES/$name.go\" and .harm and .counterexample and (.values | length > 0))"
    done
    run -0 storeproof check --target go "$CASES/stride.go"
}

@test "the rules' passes are checked by default, and the one at fault is named" {
    needs_go_1_26_3
    run --separate-stderr -1 storeproof check --json --target go "$CASES/shape-alias.go" --out kept
    json_holds 'map(select(.verdict != "proved") | [.verdict, .pass]) == [["refuted", "middle opt"]]'
    run -1 storeproof recheck kept
    run --separate-stderr -0 storeproof check --json --target go --passes dse,late-opt "$CASES/shape-alias.go"
    json_holds 'length > 0 and all(.pass == "late opt" or .pass == "dse")'
    run -3 storeproof check --target go --passes all "$CASES/stride.go" --timeout 0.2
    says "not checked: Go's passes that expand calls"
    run -2 storeproof check --target go --passes opt,dce "$CASES/stride.go"
    says "dce\` is no pass of Go's"
    run -2 storeproof check --target core --passes dse "$CASES/stride.go"
}

@test "what Go's rules know is no false alarm" {
    needs_go
    run -0 storeproof check --target go "$CASES/known-facts.go"
}

@test "go build sums up on request" {
    needs_go
    write_module
    run -0 storeproof --summary --function main.put go build -o ours .
    says '(100.0%)'
    says 'no function is left to suspect'
}

@test "the findings of a large file share it" {
    needs_go_1_26_3
    {
        cat "$CASES/variable-shift.go"
        sed -n '/^.*go:noinline/,/^}/{s/^func /&other/;p}' "$CASES/variable-shift.go"
        printf '// %020000d\n' 0
    } >large.go
    run -1 storeproof check --target go large.go --out kept
    copies=(kept/findings/*/before.go)
    [[ ${#copies[@]} == 2 && ${copies[0]} -ef ${copies[1]} ]]
    cmp large.go "${copies[1]}"
    run -0 storeproof check --target go large.go --known kept
}

@test "both joins with a wrapped shift count have one cause, which is no general one" {
    needs_go_1_26_3
    for name in wrapped-shift wrapped-low-shift; do
        run --separate-stderr -0 storeproof reduce --json --time 0.01 --target go "$CASES/$name.go"
        json_holds '.[0] | .cause == "joins loads though a shift count has wrapped round" and (.change | not)'
    done
}

@test "a known finding with a general cause excuses only a fault among the same ops" {
    needs_go_1_26_3
    mkdir seeds && cp "$CASES/shape-alias.go" seeds
    campaign=(storeproof fuzz --target go --passes middle-opt --corpus seeds --runs 1 --jobs 1)
    run -1 "${campaign[@]}" --out first
    run -0 "${campaign[@]}" --known first
    finding=$(echo first/findings/*/finding.json)
    jq '.change += ", Atomic"' "$finding" >other && mv other "$finding"
    run -1 "${campaign[@]}" --known first
}

@test "reduce leaves a program whose output is wrong" {
    needs_go_1_26_3
    sed 's/^\tvar b .*/&\n\tfor i := range b {\n\t\tb[i] = 0\n\t}/' "$CASES/variable-shift.go" >big.go
    run --separate-stderr -0 storeproof reduce --json --target go big.go -o small.go
    json_holds '.[0] | .shown and .output != .right_output'
    run -1 grep range small.go
    [[ $(go run small.go 2>&1) != "$(go run -gcflags='-N -l' small.go 2>&1)" ]]
}

@test "a campaign finds a fault, resumes, and rechecks it" {
    needs_go_1_26_3
    run --separate-stderr -1 storeproof fuzz --json --target go --jobs 1 --seed 1 --runs 200 --out c
    json_holds '.[0] | .programs == 200 and .changed > 80 and .proved > 80 and .rejected == 0'
    output=$(jq -c . c/findings/dead-auto-elim-*/finding.json) json_holds 'any(.shown)'
    run --separate-stderr -0 storeproof fuzz --json --target go --runs 10 --out c --known c
    json_holds '.[0] | .programs == 210 and .findings == 0'
    run -1 storeproof recheck c
    says "still failing"
    output=$(jq -c . c/findings/*/finding.json) json_holds 'all(.harm)'
    shown=$(dirname "$(grep -l '"shown": true' c/findings/*/finding.json | head -1)")
    run -1 sh "$shown/reproduce.sh"
    run -0 sh "$shown/reproduce.sh" off
    grep -q 'go build before.go' "$shown/report.md"
    XDG_STATE_HOME=$PWD/stranger run --separate-stderr -0 storeproof reduce --json --time 0.01 "$shown"
    json_holds '.[0] | (.shown | not) and (.run | contains("no run of yours"))'
}

@test "a check that is killed leaves no temporary folder" {
    needs_go
    write_module
    run -0 storeproof check main.go --target go
    mkdir tmp
    TMPDIR=$PWD/tmp storeproof check main.go --target go &
    until compgen -G 'tmp/storeproof-go-*/*' >/dev/null; do kill -0 $!; done
    kill -KILL $!
    for _ in $(seq 50); do
        compgen -G 'tmp/storeproof-go-*' >/dev/null || return 0
        sleep 0.1
    done
    false
}

@test "go run, test and install check what they build" {
    needs_go
    write_module
    only_put=(--timeout 60 --passes memcombine --function put)
    run --separate-stderr -0 storeproof "${only_put[@]}" go run . -n -toolexec
    [[ -z $output && $stderr == *'1 proved'* ]]
    GOBIN=$PWD/bin run -0 storeproof "${only_put[@]}" go install .
    says '1 proved'
    [[ -x bin/example ]]
    printf 'package main\n\nfunc init() { panic("at run time") }\n' >fails.go
    run -2 storeproof "${only_put[@]}" go run .
    says '1 proved'
    echo 'not Go' >main_test.go
    run -2 storeproof go test .
    says 'nothing was checked'
}

@test "a Go whose passes have moved is said to be too new" {
    mkdir -p root/src/cmd/compile/internal/ssacompile
    printf '#!/bin/sh\necho %s\n' "'{\"GOROOT\": \"$PWD/root\", \"GOVERSION\": \"go1.28-devel\"}'" >go
    chmod +x go
    PATH=$PWD:$PATH run -2 storeproof go build .
    says 'this Go (go1.28-devel) is too new'
}

@test "a campaign checks a corpus, and leaves out what the baseline's Go does too" {
    needs_go_1_26_3
    mkdir corpus
    cp "$CASES/wide-load.go" corpus
    run -1 storeproof fuzz --target go --runs 1 --corpus corpus --out c
    output=$(jq -c . c/findings/*/finding.json) json_holds 'map([.pass, .source]) == [["memcombine", "corpus/wide-load.go"]]'
    run --separate-stderr -0 storeproof fuzz --json --target go --runs 1 --corpus corpus --baseline go
    json_holds '.[0] | .inherited == 1 and .findings == 0'
}

@test "go build tries again what was undecided only when it is given more time" {
    needs_go
    write_module
    cp "$STOREPROOF" fresh # another build, which remembers nothing
    for expected in '0.000001 all(.cached | not)' '0.000001 all(.cached)' '0.000002 all(.cached | not)'; do
        run -0 ./fresh --json --timeout "${expected%% *}" --passes dse go build -o ours .
        json_holds "map(select(.verdict == \"unknown\")) | length > 0 and ${expected#* }"
    done
}
