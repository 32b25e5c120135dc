#!/usr/bin/env bash
# A campaign on `lower` and on each peephole, with every changed program given to the prover, and
# then one on the whole pipeline. PROGRAMS is the size of each (default 50000), STAGED of the last
# (default 2000), and PASSES chooses among the first.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

campaign() {
    "$STOREPROOF" fuzz --target "core:$1" --runs "$2" --seed 1 --jobs 1 --json --out "$work/$1" 2>/dev/null |
        jq --raw-output '"\(.target): \(.programs) programs, \(.changed) changed, \(.proved) proved, " +
            "\(.refuted) refuted, \(.unknown + .bounded) undecided, \(.rejected) refused; " +
            "\(.rewrites_proved) of \(.rewrites) steps proved; \(.solver_microseconds / 1e5 | round / 10) s"'
}

for pass in ${PASSES-$("$STOREPROOF" passes | sed -n '/^lower /,$s/ .*//p')}; do
    campaign "$pass" "${PROGRAMS:-50000}"
done
[[ ${STAGED:-} == 0 ]] || campaign all,lower,peepholes "${STAGED:-2000}"
