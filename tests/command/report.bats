#!/usr/bin/env bats
# `storeproof report`: the page, SARIF and JUnit, for campaigns and for builds.

load ../support/common
load ../support/programs

# Prints what an XPath gives for a file, which is read as HTML if it is named so.
xpath() {
    needs_program xmllint
    local kind=()
    [[ $1 != *.html ]] || kind=(--html)
    xmllint "${kind[@]}" --xpath "$2" "$1" 2>/dev/null
}

holds() {
    [[ $(xpath "$1" "$2") == "$3" ]] || {
        printf 'expected %s for %s, not %s\n' "$3" "$2" "$(xpath "$1" "$2")"
        return 1
    }
}

all_formats() {
    for format in html sarif junit; do
        run -0 storeproof report "$1" --format "$format"
    done
}

# One proof and one refutation, of a function with this name in `.ssa` text.
checked() {
    { overwrite fine && read_between "$1"; } | ssa_file before.ssa
    without_first_store <before.ssa >after.ssa
    run -1 storeproof check before.ssa after.ssa --out "$2"
}

# A folder whose records are on standard input.
records() {
    mkdir -p "$1/records"
    { echo '{"format":1,"command":"cc","unit":"'"$PWD"'/src/a.c","unchanged":5}' && cat; } >"$1/records/a.jsonl"
}

@test "a finding is shown side by side, with its fault and the bytes that differ" {
    printf 'ssa 1\nfunc @f(%%p: ptr) {\n  store %%p, i32 0x04030201\n  store %%p, i16 0x0605\n  ret\n}\n' >before.ssa
    grep -v i32 before.ssa >after.ssa
    run -1 storeproof check before.ssa after.ssa --out c
    run -0 storeproof report c
    says $'0 proved, 1 refuted, 0 bounded, 0 unknown; 1 finding\nwrote c/report.html'
    holds c/report.html 'count(//td[@class="removed"][contains(., "i32")])' 1
    holds c/report.html 'count(//td[@class="added"])' 0
    bytes='//table[@class="bytes"]//tr'
    holds c/report.html "string(${bytes}[th='before'])" before05060304
    holds c/report.html "string(${bytes}[th='after'])" after05060000
    holds c/report.html "count(${bytes}[th='after']/td[contains(@class, 'differs')])" 2
    holds c/report.html "count(${bytes}[th='after']/td[contains(@class, 'written')])" 2
}

@test "renumbered values are no change, another operand is, and debug lines lead to the fault" {
    needs_llvm
    cat >before.ll <<'END'
define void @f(ptr %0, ptr %1) !dbg !2 {
  %3 = getelementptr i8, ptr %0, i64 9, !dbg !3
  %4 = getelementptr i8, ptr %0, i64 1, !dbg !3
  store i8 1, ptr %4, !dbg !3
  store i8 2, ptr %1, !dbg !4
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!5}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = distinct !DISubprogram(name: "f", file: !1, unit: !0, spFlags: DISPFlagDefinition)
!3 = !DILocation(line: 70, scope: !2)
!4 = !DILocation(line: 71, scope: !2)
!5 = !{i32 2, !"Debug Info Version", i32 3}
END
    sed '/i64 9/d; s/%4/%3/; s/2, ptr %1/2, ptr %0/' before.ll >after.ll
    run -1 storeproof check before.ll after.ll --out c
    run -0 storeproof report c
    holds c/report.html 'count(//td[@class="removed"])' 2
    holds c/report.html 'normalize-space(//td[@class="added"]/text())' 'store i8 2, ptr %0'
    holds c/report.html 'contains(//td[mark], "store i8 2")' true
    holds c/report.html 'string(//span[@class="where"])' f.c:71
}

@test "a campaign has verdicts by pass, and its findings on the time axis" {
    read -r fault pass < <(STOREPROOF_FAULT=list storeproof-faults)
    STOREPROOF_FAULT=$fault run -1 storeproof-faults fuzz --target core --runs 100 --seed 1 -j1 --out c
    run -0 jq -c '.sittings[0]' c/campaign.json
    json_holds '.[0] | ([.passes[][]] | add) == .counts.rewrites and
        ([.passes[].proved] | add) == .counts.rewrites_proved and
        .passes["'"$pass"'"].refuted == .counts.refuted and
        .history[-1][1:3] == [.counts.programs, .counts.changed] and .history[-1][3] > 0 and
        (.found | length) > 0'
    refuted=$(jq '.counts.refuted' <<<"$output")
    all_formats c
    holds c/report.html "string(//tr[th='$pass']/td[4])" "$refuted"
    holds c/report.html 'count(//figure[.//path[contains(@class, "line")]])' 3
    holds c/report.xml "count(//testcase[@classname='$pass']/failure) = //testsuite/@failures" true
    holds c/report.xml 'count(//testcase[@classname="copyelim"][not(*)])' 1
}

@test "a campaign that an earlier version stored has its totals, plots and picture" {
    needs_llvm
    cp -r "$ROOT/tests/cases/stored-campaign" c
    run -0 storeproof report c --json
    json_holds '.[0] | .proved == 102 and .tested == 1306 and .findings == 1'
    holds c/report.html 'string(//td[mark])' '  store { i32, i32, i16 } %v18, ptr %q, align 1 at fault'
    holds c/report.html 'string(//th[@class="at-issue"])' 11
    holds c/report.html 'count(//figure)' 3
    run -1 bash -c "$(xpath c/report.html 'string(//code[@class="command"])')"
    says 'but as poison after'
}

@test "a build's records give its totals, reasons and source lines" {
    records b <<'END'
{"function":"a","pass":"dse","verdict":"proved","changed":true,"seconds":0.5,"time":10}
{"function":"a","pass":"dse","verdict":"proved","changed":true,"seconds":0.5,"time":11}
{"function":"b","pass":"dse","verdict":"proved","changed":false,"seconds":0,"time":11}
{"function":"c","pass":"memcpyopt","verdict":"unknown","reason":"the call of @x at line 3 is new","time":12}
{"function":"d","pass":"memcpyopt","verdict":"unknown","reason":"the call of @y at line 9 is new","time":13}
{"function":"_Z1ev","demangled":"e()","pass":"dse","verdict":"refuted","reason":"it differs","file":"../src/a.c","line":7,"finding":"gone/e-1","time":14}
END
    all_formats b
    says '2 proved, 1 refuted, 0 bounded, 2 unknown; 1 finding'
    holds b/report.html 'string(//table[@class="reasons"]//tr)' '2the call of @x is new'
    holds b/report.xml 'concat(//testsuite/@tests, //testsuite/@failures, //testsuite/@skipped)' 512
    holds b/report.xml 'string(//testcase[2]/@name)' 'a (2)'
    output=$(<b/report.sarif) json_holds '.[0].runs[0].results | length == 1 and (.[0].locations[0] |
        .physicalLocation == {artifactLocation: {uri: "src/a.c", uriBaseId: "SRCROOT"}, region: {startLine: 7}}
        and .logicalLocations[0].name == "e()")'
}

@test "CI gets the path from the root, and one fingerprint though the lines move" {
    mkdir sub && cd sub
    checked wrong ../c
    cd .. && all_formats c
    holds c/report.xml 'string(//testcase[failure]/@file)' sub/before.ssa
    first=$(jq -c '.runs[0].results[0]' c/report.sarif)
    (cd sub && sed -i 's/i32 2/i32 3/; 1s/$/\n/' before.ssa after.ssa && run -1 storeproof check before.ssa after.ssa --out ../c)
    run -0 --separate-stderr storeproof report c --format sarif -o -
    json_holds "[$first, .[0].runs[0].results[0]]"' |
        (map(.locations[0].physicalLocation | [.artifactLocation.uri, .region.startLine]) ==
            [["sub/before.ssa", 8], ["sub/before.ssa", 9]]) and
        (map(.partialFingerprints."storeproofFinding/v2") | .[0] and .[0] == .[1]) and
        (map(.partialFingerprints.primaryLocationLineHash) | .[0] == .[1] and (.[0] | test("^[0-9a-f]+:1$")))'
}

@test "a listing leaves out positions, and a command's checks are in its own row" {
    read_between f | sed '/store/s/$/ at="long path.go":12/' | ssa_file f.ssa
    run -1 storeproof check f.ssa --target 'cmd:grep -v "i32 1"' --out c
    run -0 storeproof report c
    holds c/report.html 'string(//td[mark])' '  store %p, i32 1 at fault'
    holds c/report.html 'string(//table[@class="counts"]//tr[last()]/th)' 'cmd:grep -v "i32 1"'
    holds c/report.html 'count(//table[@class="counts"]//tr)' 2
}

@test "machine code has its instruction at fault marked, wherever that has moved" {
    printf 'mach 1 little\nfunc @f {\n  store8 [r0], r1\n  load8 r2, [r3]\n  ret r2\n}\n' >before.mach
    sed '3{h;d};4G' before.mach >after.mach
    run -1 storeproof check before.mach after.mach --out c
    run -0 storeproof report c
    holds c/report.html 'normalize-space(//td[mark])' 'load8 r2, [r3] at fault'
    holds c/report.html 'contains(//pre, "after writes it with")' true
    printf 'ssa 1\nfunc @f(%%p: ptr) {\n  store %%p, i8 1\n  ret\n}\n' >source.ssa
    printf 'mach 1 little\n\n\nfunc @f {\n  const r1, 2\n  store8 [r0], r1\n  ret\n}\n' >lowered.mach
    run -1 storeproof check source.ssa lowered.mach --out d
    run -0 storeproof report d
    holds d/report.html 'normalize-space(//td[mark])' 'store8 [r0], r1 at fault'
}

@test "a finding that a later check did not repeat is left out" {
    checked wrong c
    cp before.ssa after.ssa
    run -0 storeproof check before.ssa after.ssa --out c
    all_formats c
    says '0 findings'
    holds c/report.xml 'string(//testsuite/@failures)' 0
}

# Prints the function, the level and the harm of each SARIF result.
levels() {
    storeproof report "$@" --format sarif -o - 2>/dev/null | jq -r '.runs[0].results[] |
        [.properties.function, .level, (.properties | .harm, .looseness, .otherwise) // empty] | join(" ")'
}

@test "every format goes by harm, worst first, and fails as --fail-on says" {
    needs_llvm
    pair=("$ROOT"/tests/cases/stored-build/findings/a-poison-*/{before,after}.ll)
    run -1 storeproof check "${pair[@]}" --out c
    diff <(levels c) - <<'END'
d_value error value
c_align error undefined
b_race error race
a_poison note tolerated uninitialised-to-poison proved
END
    [[ $(levels c --fail-on value,tolerated | cut -d ' ' -f 2 | xargs) == 'error warning warning error' ]]
    all_formats c
    says '4 findings, 1 tolerated'
    holds c/report.xml 'concat(//testsuite/@failures, //testsuite/@skipped)' 31
    holds c/report.xml 'string(//testcase[skipped]//property[@name="looseness"]/@value)' uninitialised-to-poison
    holds c/report.html 'string(//h1)' '3 findings, and 1 tolerated'
    holds c/report.html 'string((//section)[1]//span[@class="subject"])' d_value
    holds c/report.html 'string(//section[@id="tolerated"]//span[@class="subject"])' a_poison
    run -0 storeproof report c --format junit --fail-on race --json
    json_holds '.[0] | .failing == 1 and .otherwise == 1 and .harms == {value: 1, undefined: 1, race: 1, tolerated: 1}'
    holds c/report.xml 'string(//testcase[failure]/@name)' b_race
}

@test "a build that an earlier version stored gets its harms by replay" {
    needs_llvm
    cp -r "$ROOT/tests/cases/stored-build" b
    diff <(levels b) - <<'END'
d_value error value
restart error value
c_align error undefined
b_race error race
a_poison note tolerated uninitialised-to-poison
END
    run -0 storeproof report b
    says '1 proved, 5 refuted, 0 bounded, 0 unknown; 5 findings, 1 tolerated'
    diff -r -x report.html b "$ROOT/tests/cases/stored-build"
}

@test "a finding is reported though its run never wrote records, until that run is repeated" {
    checked wrong c
    mv before.ssa wrong.ssa && cp wrong.ssa before.ssa && cp after.ssa broken.ssa && cp before.ssa after.ssa
    run -0 storeproof check before.ssa after.ssa --out c
    # An interrupt leaves the earlier run's records.
    cp -r c/records earlier && cp broken.ssa after.ssa
    run -1 storeproof check before.ssa after.ssa --out c
    rm -r c/records && mv earlier c/records
    run -0 storeproof check before.ssa wrong.ssa --out c
    cp -r c copy
    all_formats copy
    says '1 finding'
    holds copy/report.xml 'string(//testcase[failure]/@name)' wrong
    holds copy/report.html 'contains(//p[@class="warning"], "has not finished")' true
    cp before.ssa after.ssa
    run -0 storeproof check before.ssa after.ssa --out c
    cp -r c again
    run -0 storeproof report again
    says '0 findings'
}

# shellcheck disable=SC2016 # the name is meant as it stands
@test "markup, quotes and shell syntax in names and paths stay text" {
    name='</pre><script>alert(1)</script><img src=x>"'\''&amp;]]>$(touch hit)`touch hit`;{0}[a](b)é'
    folder='out $(touch hit) `touch hit` "<b>'\''#?%'
    checked "\"${name//\"/\\22}\"" "$folder"
    all_formats "$folder"
    cd "$folder"
    holds report.html 'count(//script | //img | //b[contains(., "#?")])' 0
    holds report.html 'string(//span[@class="subject"])' "$name"
    holds report.xml 'string(//testcase[failure]/@name)' "$name"
    result='.runs[0].results[0]'
    [[ $(jq -r "$result.locations[0].logicalLocations[0].name" report.sarif) == "$name" ]]
    [[ $(jq -r "$result.message.text" report.sarif) == *';{{0}}\[a\](b)é'* ]]
    [[ $(jq -r "$result.relatedLocations[0].physicalLocation.artifactLocation.uri" report.sarif) =~ ^[A-Za-z0-9%/._-]+$ ]]
    [[ $(jq -r .function findings/*/finding.json) == "$name" ]]
    for command in "$(xpath report.html 'string(//code[@class="command"])')" \
        "$(xpath report.xml 'string(//failure)' | sed -n 's/^Replay: //p')" \
        "$(jq -r "$result.properties.replay" report.sarif)" "$(jq -r .replay findings/*/finding.json)"; do
        run -1 bash -c "$command"
        says 'refuted:'
    done
    [[ ! -e hit && ! -e ../hit ]]
}

@test "control characters and bytes that are not UTF-8 leave the files well formed" {
    checked '"a\1b\01\0a\ff"' c
    all_formats c
    holds c/report.xml 'string(//testcase[failure]/@name)' 'a\1b\01 ?'
    jq -e '.runs[0].results | length == 1' c/report.sarif
    iconv -f UTF-8 -t UTF-8 c/report.html >/dev/null
}

@test "the replay command follows a folder that has moved, and is never the stored one" {
    checked wrong c
    sed -i 's/"replay": .*"/"replay": "touch hit"/' c/findings/*/finding.json
    mv c moved
    run -0 storeproof report moved -o -
    says "storeproof run --replay $(realpath moved)/findings/"
    [[ $output != *'touch hit'* && ! -e moved/report.html ]]
}

@test "bad folders exit 2, name the file, and leave the old report" {
    run -2 storeproof report absent
    says 'absent: error: cannot open'
    run -2 storeproof report .
    says 'not the folder of a campaign or a build'
    echo '{"verdict":"proved"}' | records b
    run -0 storeproof report b
    cp b/report.html old.html
    while IFS='|' read -r line cause; do
        echo "$line" | records b
        run -2 storeproof report b
        says "b/records/a.jsonl:2: error: $cause"
    done <<'END'
{"verdict":"prov|premature end
{"verdict":"fine"}|the record has no "verdict"
[]|the record has no "verdict"
END
    echo '{"format":2}' >b/records/a.jsonl
    run -2 storeproof report b
    says 'it has format 2'
    truncate -s 20G b/records/a.jsonl
    run -2 storeproof report b
    says 'a.jsonl: error: larger than the limit'
    cmp old.html b/report.html
}

@test "a damaged finding is named, and the rest is still reported" {
    checked wrong c
    mkdir c/findings/broken
    echo '{' >c/findings/broken/finding.json
    run -2 storeproof report c --format junit
    says 'broken/finding.json'
    holds c/report.xml 'concat(//testsuite/@failures, //testsuite/@errors)' 11
    rm -r c/findings/broken
    truncate -s 40 c/findings/*/after.ssa
    run -2 storeproof report c --format junit
    says 'a finding is not replayed: '"$(realpath c/findings/*)"/after.ssa:
    holds c/report.xml 'concat(//testsuite/@failures, //testsuite/@errors)' 11
}
