#!/usr/bin/env bash
# Checks programs that some versions of GCC miscompile, with each compiler in GCCS (by default `gcc`,
# and any in BUILD/gcc-*). They are the C files of GCC_CASES, which begin
#
#   // pass: dse; flags: -O2; wrong in: 12.2 13.1; right in: 14.1
#
# It fails if one is refuted on a version that is listed as right. LIMIT is the time for a pair (5 s).
set -euo pipefail
shopt -s nullglob

cases=${GCC_CASES:-}
[[ -d $cases ]] || { echo "skipped: GCC_CASES names no folder" && exit; }
compilers=(gcc "$BUILD"/gcc-*/bin/*-linux-gnu-gcc)
[[ -z ${GCCS:-} ]] || read -ra compilers <<<"$GCCS"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# field FILE NAME: from its first line.
field() { head -n 1 "$1" | grep -oP "\b$2: \K[^;]*"; }

# Prints the passes that are refuted with a harm that counts. Early SRA is SRA.
refuted_passes() {
    local flags
    read -ra flags <<<"$(field "$2" flags)"
    "$STOREPROOF" check --json --jobs 1 --timeout "${LIMIT:-5}" --target gcc --gcc "$1" \
        "${flags[@]/#/--opt-arg=}" "$2" >"$scratch/out" 2>"$scratch/errors" || (($? == 1 || $? == 3)) ||
        { cat "$scratch/errors" >&2 && return 1; }
    jq -rs 'map(select(.harm and .harm != "tolerated") | .pass | sub("^esra$"; "sra")) | unique | join(" ")' \
        "$scratch/out"
}

declare -A found
alarms=0 files=("$cases"/*.c)
for gcc in "${compilers[@]}"; do
    version=$("$gcc" -dumpfullversion | cut -d . -f 1,2)
    echo "GCC $version"
    for file in "${files[@]}"; do
        passes=$(refuted_passes "$gcc" "$file")
        if [[ " $(field "$file" 'right in') " == *" $version "* ]]; then
            listed=right outcome=${passes:+FALSE ALARM}
            [[ -z $passes ]] || alarms=$((alarms + 1))
        elif [[ " $(field "$file" 'wrong in') " != *" $version "* ]]; then
            listed='not listed' outcome=''
        elif [[ " $passes " == *" $(field "$file" pass) "* ]]; then
            listed=wrong outcome=found found[$file]=1
        else
            listed=wrong outcome=MISSED
        fi
        printf '  %-26s %-11s %-32s %s\n' "$(basename "$file" .c)" "$listed" \
            "${passes:+refuted: }${passes:-not refuted}" "$outcome"
    done
done
echo "${#found[@]} of ${#files[@]} programs are refuted with the right pass, on a version that miscompiles them; $alarms false alarms"
((alarms == 0))
