#!/usr/bin/env bash
# `storeproof reduce` on what a short campaign finds in LLVM, and on one fault buried in a large
# function: instructions left and processor time, beside llvm-reduce's.
#
#   CAMPAIGN  a campaign's folder to take the inputs from (default: run one for 20 s)
#   PEERS     how many of the inputs llvm-reduce gets too, as each takes it a minute (default 1)
set -euo pipefail

storeproof=$(realpath "${STOREPROOF:-build/storeproof}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
TIMEFORMAT='%U %S'

if ! "$storeproof" --version | grep -q 'LLVM [0-9]'; then
    echo "skipped: built without LLVM 22"
    exit
fi

# Runs a command, and prints its processor time with that of its children.
seconds() {
    { time "$@" >/dev/null 2>&1; } 2>&1 | awk '{ print $1 + $2 }'
}

instructions() {
    grep -c '^  [^ ;]' "$1"
}

# The same test for llvm-reduce: the same kind of fault under the same pass.
peer() {
    local input=$1 target=$2 test=$work/interesting
    local kind
    kind=$("$storeproof" check "$input" --target "$target" --json |
        jq -r 'select(.kind or .verdict == "refuted") | .kind // .verdict' | head -1 || true)
    cat >"$test" <<END
#!/usr/bin/env bash
$(printf '%q ' "$storeproof" check --target "$target" --timeout 1 --jobs 1 --json) "\$1" | grep -q '"$kind"'
END
    chmod +x "$test"
    seconds llvm-reduce-22 --test "$test" -o "$work/peer.ll" "$input"
}

measure() {
    local name=$1 input=$2 target=$3 with_peer=$4 ours theirs
    ours=$(seconds "$storeproof" reduce "$input" --target "$target" -o "$work/ours.ll")
    printf '%s\t%s\t%s\t%s' "${name:0:48}" "$(instructions "$input")" "$(instructions "$work/ours.ll")" "$ours"
    if ((with_peer)) && command -v llvm-reduce-22 >/dev/null; then
        theirs=$(peer "$input" "$target")
        printf '\t%s\t%s' "$(instructions "$work/peer.ll")" "$theirs"
    fi
    echo
}

# A volatile store that dse folds away, amid a chain of diamonds that load, store and call.
buried() {
    awk -v diamonds=200 'BEGIN {
        print "declare i32 @next(i32)"
        print "define i32 @f(ptr %p, ptr %q, i32 %x0) {\nentry:\n  br label %head0"
        for (i = 0; i < diamonds; i++) {
            printf "head%d:\n  %%at%d = getelementptr i32, ptr %%p, i64 %d\n", i, i, i % 17
            printf "  %%old%d = load i32, ptr %%at%d\n  %%low%d = icmp ult i32 %%old%d, %d\n", i, i, i, i, i + 2
            printf "  br i1 %%low%d, label %%arm%d, label %%join%d\narm%d:\n", i, i, i, i
            printf "  %%sum%d = add i32 %%x%d, %%old%d\n  store i32 %%sum%d, ptr %%at%d\n", i, i, i, i, i
            if (i == diamonds * 0.6)
                print "  store i64 0, ptr %q\n  store volatile i16 3, ptr %q"
            printf "  %%new%d = call i32 @next(i32 %%sum%d)\n  br label %%join%d\njoin%d:\n", i, i, i, i
            printf "  %%x%d = phi i32 [ %%x%d, %%head%d ], [ %%new%d, %%arm%d ]\n", i + 1, i, i, i, i
            printf "  br label %%head%d\n", i + 1
        }
        printf "head%d:\n  ret i32 %%x%d\n}\n", diamonds, diamonds
    }'
}

campaign=${CAMPAIGN:-$work/campaign}
if [[ -z ${CAMPAIGN:-} ]]; then
    "$storeproof" fuzz --target llvm:memcpyopt,dse --time 20 --jobs 1 --out "$campaign" >/dev/null 2>&1 || true
fi

printf 'input\tinstructions\treduced\tseconds\tllvm-reduce\tseconds\n'
peers=${PEERS:-1}
for finding in "$campaign"/findings/*/; do
    measure "$(basename "$finding")" "$finding/input.ll" "$(jq -r .target "$finding/finding.json")" $((peers-- > 0))
done | tee "$work/table"
sort -t $'\t' -n -k3 "$work/table" | awk -F '\t' '
    { sizes[NR] = $3; slowest = $4 > slowest ? $4 : slowest }
    END { printf "%d findings: median %d instructions, slowest %.2f s\n", NR, sizes[int(NR / 2) + 1], slowest }'

buried >"$work/buried.ll"
measure buried "$work/buried.ll" llvm:dse 0
