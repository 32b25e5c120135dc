#!/usr/bin/env bash
# The time of `report` on a build of CHECKS checks (100,000) in 500 sources, with FINDINGS findings
# (200). The findings are real refutations, each with files of its own, and the other records are
# made up. With KEEP=DIR the folder stays there.
set -euo pipefail
checks=${CHECKS:-100000} findings=${FINDINGS:-200}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
folder=${KEEP:-$work/build}

for ((i = 0; i < findings; i++)); do
    {
        echo "define void @wrong$i(ptr %p) {"
        for ((j = 0; j < 100; j++)); do
            echo "  %q$j = getelementptr i8, ptr %p, i64 $((4 * j))"
            echo "  store i32 $((i + j + 1)), ptr %q$j"
        done
        printf '  ret void\n}\n'
    } >"$work/before$i.ll"
    grep -v "ptr %q$((i % 100))\$" "$work/before$i.ll" >"$work/after$i.ll"
    "$STOREPROOF" check "$work/before$i.ll" "$work/after$i.ll" --out "$folder" >/dev/null || (($? == 1))
done

awk -v count=$((checks - findings)) -v folder="$folder/records" -v now="$(date +%s)" 'BEGIN {
    for (i = 0; i < count; i++) {
        unit = int(i * 500 / count); path = folder "/unit" unit ".jsonl"
        if (path != last) {
            close(last)
            printf "{\"format\":1,\"command\":\"c++\",\"unit\":\"/src/unit%d.cpp\"}\n", unit >path
        }
        last = path
        verdict = i % 37 ? "proved\"" : "unknown\",\"reason\":\"the call of @f" i " at line 3 is new\""
        printf "{\"function\":\"_ZN7project6detail8function%dEPKcm\",\"verdict\":\"%s,\"changed\":true," \
            "\"seconds\":0.002,\"pass\":\"%s\",\"file\":\"unit%d.cpp\",\"line\":%d,\"time\":%.3f}\n",
            i, verdict, i % 3 ? "dse" : "memcpyopt", unit, i % 900 + 1, now + i * 0.002 >path
    }
}'

TIMEFORMAT='%U %S %R'
for format in html sarif junit; do
    { time "$STOREPROOF" report "$folder" -j1 --format $format -o "$work/report" >"$work/said"; } 2>&1 |
        awk -v format=$format '{ printf "%-6s %.2f s of processor time, %.2f s by the clock, ", format, $1 + $2, $3 }'
    echo "$(($(stat -c %s "$work/report") / 1000)) kB"
done
head -n 1 "$work/said"
