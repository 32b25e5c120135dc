#!/usr/bin/env bash
# How the time for one removed store grows with the size of the function around it.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# write_function SIZE DEAD: a chain of loops, branches, stores and calls. With DEAD, a store in the
# middle is overwritten a few blocks on.
write_function() {
    awk -v parts=$(($1 / 20)) -v dead="$2" 'BEGIN {
        print "declare i32 @work(i32, ptr)\n"
        print "define i32 @f(ptr %p, ptr %q, ptr noalias %out, i32 %sum0) {\n  br label %part0"
        for (i = 0; i < parts; i++) {
            text = "part#:\n  %at# = getelementptr inbounds i32, ptr %p, i64 " i % 64 "\n" \
                (dead && i == int(parts / 2) ? "  store i32 0, ptr %out\n" : "") \
                "  %old# = load i32, ptr %at#\n  %odd# = trunc i32 %old# to i1\n" \
                "  br i1 %odd#, label %loop#, label %plain#\n" \
                "loop#:\n  %i# = phi i32 [ 0, %part# ], [ %next#, %loop# ]\n" \
                "  %slot# = getelementptr inbounds i32, ptr %q, i32 %i#\n" \
                "  %value# = load i32, ptr %slot#\n  %mixed# = xor i32 %value#, %sum#\n" \
                "  store i32 %mixed#, ptr %slot#\n  %next# = add nsw i32 %i#, 1\n" \
                "  %more# = icmp slt i32 %next#, %old#\n  br i1 %more#, label %loop#, label %join#\n" \
                "plain#:\n  %half# = lshr i32 %old#, 1\n  store i32 %half#, ptr %at#\n  br label %join#\n" \
                "join#:\n  %got# = phi i32 [ %mixed#, %loop# ], [ %half#, %plain# ]\n" \
                "  store i32 %got#, ptr %out\n  %reply# = call i32 @work(i32 %got#, ptr %q)\n" \
                "  %sum" i + 1 " = add i32 %sum#, %reply#\n  br label %part" i + 1
            gsub(/#/, i, text)
            print text
        }
        print "part" parts ":\n  ret i32 %sum" parts "\n}"
    }'
}

"$STOREPROOF" --version | grep -q 'LLVM [0-9]' || { echo "skipped: built without LLVM 22" && exit; }
TIMEFORMAT='%3U %3S'
for size in 1000 10000 100000; do
    write_function $size 1 >"$scratch/before.ll"
    write_function $size 0 >"$scratch/after.ll"
    { time "$STOREPROOF" check --json --jobs 1 --timeout 60 "$scratch"/{before,after}.ll >"$scratch/out" || true; } 2>"$scratch/time"
    verdict=$(jq -r .verdict "$scratch/out")
    awk -v size=$size -v verdict="$verdict" \
        'END { printf "%7d instructions: %s in %.3f s\n", size, verdict, $1 + $2 }' "$scratch/time"
    [[ $verdict == proved ]]
done
