#!/usr/bin/env bash
# Kills a campaign at KILLS random moments (default 50), and then fills its disk. After each, every
# finding that was announced or seen before must be there, and whole.
set -euo pipefail

target=${TARGET:-llvm:memcpyopt,dse}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

inspect() {
    local folder
    { grep -o "$1/findings/.*" log || true; } | cat - seen | sort -u | while read -r folder; do
        [[ -d $folder ]] || { echo "lost: $folder" && exit 1; }
    done
    for folder in "$1"/findings/*/; do
        [[ -d $folder ]] || continue
        jq -e .name "$folder/finding.json" >/dev/null
        for file in input before after; do compgen -G "$folder/$file.*" >/dev/null; done
        echo "$folder"
    done >seen
}

# Every finding must still fail, which a file cut short would not.
conclude() {
    inspect "$1"
    local failing
    failing=$({ "$STOREPROOF" recheck --json "$1" || true; } | grep -c 'still failing' || true)
    echo "$2: $(wc -l <seen) findings, of which $failing replay; none lost"
    ((failing > 0 && failing == $(wc -l <seen)))
}

kills() {
    for _ in $(seq "${KILLS:-50}"); do
        "$STOREPROOF" fuzz --target "$target" --prove 0 --jobs 2 --seed $((RANDOM % 20)) --out killed \
            >/dev/null 2>>log &
        sleep "$((RANDOM % 3 / 2)).$((RANDOM % 10))$((RANDOM % 10))"
        kill -9 $!
        wait $! 2>/dev/null || (($? == 137))
        inspect killed
    done
    conclude killed "after ${KILLS:-50} kills"
}

# The disk is a small tmpfs in a mount namespace of its own. It grows by a page after each failure,
# so that it fills up at every step of writing a finding.
full_disk() {
    local failures=0 status
    mkdir disk
    mount -t tmpfs -o size=4k tmpfs disk
    for pages in $(seq 2 20); do
        status=0
        "$STOREPROOF" fuzz --target "$target" --jobs 1 --seed 1 --time 20 --out disk/c \
            >/dev/null 2>>log || status=$?
        ((status != 2)) || failures=$((failures + 1))
        inspect disk/c
        mount -o "remount,size=$((pages * 4))k" disk
    done
    mount -o remount,size=8m disk
    "$STOREPROOF" fuzz --target "$target" --time 1 --out disk/c >/dev/null 2>>log || (($? == 1))
    ((failures == $(grep -c 'No space left' log)))
    conclude disk/c "after $failures full disks"
}

: >seen && : >log
kills
: >seen && : >log
if unshare -rm true 2>/dev/null; then
    export target
    export -f full_disk inspect conclude
    unshare -rm bash -euo pipefail -c full_disk
else
    echo "full disk: skipped, as mount namespaces are not allowed here"
fi
