#!/usr/bin/env bash
# How time and disk grow with the number of refutations: in `check --out`, in `cc`, and in `report`
# on what `cc` has kept. Ten times the refutations may cost at most twelve times as much.
# FEW is the smaller number (1,000), and PARTS names the parts to run.
set -euo pipefail
few=${FEW:-1000} parts=${PARTS:-check cc report}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

write_inputs() {
    awk -v count="$1" 'BEGIN {
        print "#include <string.h>" >"unit.c"
        for (i = 0; i < count; i++) {
            head = "@g" i " = global i32 0\ndefine void @f" i "(ptr %p) {\n  store i32 1, ptr @g" i
            print head "\n  store i32 " i + 1 ", ptr %p\n  ret void\n}" >"before.ll"
            print head "\n  ret void\n}" >"after.ll"
            print "void f" i "(char *w, int *log) { *log = " i "; memset(w, 0, 24); memmove(w, w + 1, 24); }" >"unit.c"
        }
    }'
}

# Prints processor seconds and the kB on disk of a command that finds something, or makes a report.
measure() {
    local kept=$1 TIMEFORMAT='%U %S'
    shift
    { time "$STOREPROOF" "$@" >said 2>&1 || (($? == 1)); } 2>took
    echo "$(awk '{ print $1 + $2 }' took) $(du -sk "$kept" | cut -f 1)"
}

for count in "$few" $((10 * few)); do
    write_inputs "$count"
    for part in $parts; do
        case $part in
        check) folder=check$count && cost=$(measure "$folder" check before.ll after.ll --out "$folder") ;;
        cc) folder=cc$count && cost=$(measure "$folder" --out "$folder" cc -O2 -c unit.c) ;;
        report) cost=$(measure page.html report "$folder" -o page.html) ;;
        esac
        found=$(find "$folder/findings" -name finding.json | wc -l)
        ((found == count)) || { echo "$part kept $found findings of $count" >&2 && exit 1; }
        echo "$part $count $cost" >>costs
    done
done

awk '{ printf "%-7s %6d refutations: %7.2f s of processor time, %7d kB", $1, $2, $3, $4 }
     $1 in time { printf "  (%.1f and %.1f times)", $3 / time[$1], $4 / disk[$1]
                  bad = bad || $3 > 12 * time[$1] || $4 > 12 * disk[$1] }
     { print ""; time[$1] = $3; disk[$1] = $4 }
     END { exit bad }' costs
