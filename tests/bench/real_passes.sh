#!/usr/bin/env bash
# The core's passes on the `before` halves of the real pairs in $SETS/real: the verdict on each
# rewrite, and how many stores, fills and copies go, beside what LLVM's `dse` removes.
set -euo pipefail

pairs=${SETS:-}/real
[[ -f $pairs/index.tsv ]] || { echo "skipped: there is no set \`real\` in SETS" && exit; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
dead=dse,dse-global,dead-locals

# The writes that are left of a file after these passes.
writes() {
    "$STOREPROOF" opt "$1" --passes "$2" | grep -cE '^ *(store|fill|memcpy|memmove) ' || true
}

all=0 ours=0 llvm=0 files=0
for before in "$pairs"/*.before.ll; do
    "$STOREPROOF" opt "$before" --passes all --check --json --jobs 1 >>"$scratch/checks" || true
    opt-22 -passes=dse -S "$before" -o "$scratch/llvm.ll"
    count=$(writes "$before" dse=0)
    all=$((all + count))
    ours=$((ours + count - $(writes "$before" $dead)))
    llvm=$((llvm + count - $(writes "$scratch/llvm.ll" dse=0)))
    files=$((files + 1))
done

echo "$files files, $all writes: $dead remove $ours, and LLVM's dse $llvm"
jq --raw-output --slurp 'map(select(.changed)) | group_by(.pass)[]
    | "\(.[0].pass): " + (group_by(.verdict) | map("\(length) \(.[0].verdict)") | join(", "))' \
    "$scratch/checks"
! grep '"verdict":"refuted"' "$scratch/checks"
