#!/usr/bin/env bash
# Plants ten wrong values, one at a time, in the output of LLVM's passes. A campaign that knows the
# stock pass's findings must report each, and both it and `reduce` must end at that same fault.
# RUNS is the number of programs for each.
set -u
# shellcheck source=tests/support/planted.bash
source tests/support/planted.bash
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
export XDG_STATE_HOME=$work/state
TIMEFORMAT='%U %S'
fuzz=("$STOREPROOF" fuzz --runs "${RUNS:-1000}" --seed 1 --jobs 1 --prove 0)

faults() {
    cat <<'END'
gvn         forwards-other-bytes  s/^(  %[0-9]+ = lshr i(32|64) [^,]+), (16|24|32)$/\1, 8/
gvn         splats-wrongly        s/^(  %[0-9]+ = )or (i[0-9]+ %)/\1and \2/
instcombine extends-the-sign      s/= zext (i8 %)/= sext \1/
instcombine compares-loosely      s/icmp ult (i[0-9]+ %)/icmp ugt \1/
sroa        extracts-other-bytes  s/(extract\.shift[0-9]* = lshr [^,]+), 8$/\1, 0/
sroa        inserts-other-bytes   s/(insert\.shift[0-9]* = shl [^,]+), 16$/\1, 8/
memcpyopt   fills-with-one        s/(call void @llvm\.memset[^,]+), i8 0,/\1, i8 1,/
memcpyopt   shortens-a-memmove    s/(call void @llvm\.memmove.*, i64) 16,/\1 8,/
dse         drops-a-live-store    /^  store i16 [0-9]+, ptr/d
early-cse   subtracts             s/= add (i32 %)/= sub \1/
END
}

# Prints the new findings that are wrong values.
wrong_values() {
    jq --raw-output 'select(.kind == "miscompile" and .harm == "value") | input_filename' \
        "$1"/findings/*/finding.json 2>/dev/null | xargs --no-run-if-empty dirname
}

missed=0
while read -r pass name script; do
    [[ -d known-$pass ]] || "${fuzz[@]}" --target "llvm:$pass" --out "known-$pass" &>/dev/null
    plant_in_opt "$name.opt" "$script"
    planted=(--target "llvm:$pass" --opt "$PWD/$name.opt")
    { time "${fuzz[@]}" "${planted[@]}" --known "known-$pass" --out "$name" &>/dev/null; } 2>seconds
    status=$? new=0 own=0 again=0
    for finding in $(wrong_values "$name"); do
        new=$((new + 1))
        shows_planted_fault "$finding/before.ll" "$pass" "./$name.opt" || continue
        own=$((own + 1))
        "$STOREPROOF" reduce "$finding/input.ll" "${planted[@]}" -o small.ll &>/dev/null &&
            shows_planted_fault small.ll "$pass" "./$name.opt" && again=$((again + 1))
    done
    printf '%-12s %-21s %d known; exit %d, %d new, %d of them the planted fault, %d so by reduce; %s\n' \
        "$pass" "$name" "$(find "known-$pass" -name finding.json | wc -l)" "$status" "$new" "$own" \
        "$again" "$(awk '{ printf "%.1f s", $1 + $2 }' seconds)"
    ((status == 1 && own > 0 && again > 0)) || missed=$((missed + 1))
done < <(faults)
echo "$missed missed"
((missed == 0))
