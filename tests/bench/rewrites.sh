#!/usr/bin/env bash
# How time and memory grow with the number of rewrites in one function. LLVM's own passes make them.
# SHAPES picks among the shapes below.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Each part is written COUNT times, with # for its number and & for four times that.
write_function() {
    awk -v count="$1" -v parts="$2" 'BEGIN {
        print "declare void @see(ptr)\ndeclare void @tick() nounwind willreturn memory(inaccessiblemem: readwrite)"
        print "declare void @make(ptr captures(none) sret([32 x i8])) nounwind willreturn memory(argmem: write)"
        print "define void @f(ptr noalias noundef align 8 dereferenceable(400000) writable %p, i32 noundef %x) {"
        for (part = split(parts, texts, "|") > 0; part in texts; part++)
            for (i = 0; i < count; i++) {
                text = texts[part]
                gsub(/#/, i, text)
                gsub(/&/, 4 * i, text)
                gsub(/;/, "\n", text)
                print text
            }
        print "ret void\n}"
    }'
}

at='%at# = getelementptr inbounds i8, ptr %p, i64 &'
declare -A shapes=(
    [dead]="$at;store i32 0, ptr %at#;store i32 %x, ptr %at#;call void @see(ptr %p)"
    [dead-across]="$at;store i32 0, ptr %at#;call void @tick();store i32 %x, ptr %at#;call void @see(ptr %p)"
    [dead-at-end]="$at;store i32 0, ptr %at#;call void @tick()|store i32 %x, ptr %at#"
    [merges]="$at;store i32 1, ptr %at#;store i8 2, ptr %at#;call void @see(ptr %p)"
    [one-memset]="$at;store i32 0, ptr %at#"
    [call-slots]="%t# = alloca [32 x i8], align 8|%at# = getelementptr inbounds [32 x i8], ptr %p, i64 #;\
call void @make(ptr sret([32 x i8]) %t#);\
call void @llvm.memcpy.p0.p0.i64(ptr align 8 %at#, ptr align 8 %t#, i64 32, i1 false)"
)

command -v opt-22 >/dev/null || { echo "skipped: opt-22 is not installed" && exit; }
status=0
for shape in ${SHAPES:-dead dead-across dead-at-end merges one-memset call-slots}; do
    for count in 1000 10000; do
        write_function $count "${shapes[$shape]}" | opt-22 -S -o "$scratch/before.ll"
        opt-22 -S -passes=memcpyopt,dse -dse-memoryssa-{scanlimit,walklimit,defs-per-block-limit}=1000000 \
            "$scratch/before.ll" -o "$scratch/after.ll"
        /usr/bin/time --quiet -f '%U %S %M' -o "$scratch/time" \
            "$STOREPROOF" check --json --jobs 1 --timeout 60 --fail-on value,undefined,race "$scratch"/{before,after}.ll >"$scratch/out" || status=1
        awk -v name="$shape" -v count=$count -v verdict="$(jq -r 'if .otherwise then "otherwise" elif .changed then .verdict else "unchanged" end' "$scratch/out")" \
            '{ printf "%-12s %5d: %s in %.2f s, %d MB\n", name, count, verdict, $1 + $2, $3 / 1024 }' "$scratch/time"
    done
done
exit $status
