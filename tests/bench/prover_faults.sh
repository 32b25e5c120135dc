#!/usr/bin/env bash
# Plants each fault of prover_faults.tsv in a copy of one file of the prover, and runs the tests that
# hold the kernel against the interpreter. One in the search must prove nothing wrong, and one in the
# elaboration or the kernel must be caught.
#
# FAULTS is a pattern that narrows the rows. A fault in the search is never caught, so it costs a
# whole run of the tests, at the ORACLE_SCALE that SEARCH_SCALE gives; by default a quarter.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
read -ra libs <<<"-lcmocka -lz3 -ljansson -lxxhash -lm $("${LLVM_CONFIG:-llvm-config-22}" --ldflags --libs | xargs)"
make -s INSTALL=no BUILD="$BUILD" "$BUILD"/tests/unit/{cuts,soundness,elaboration}_test

# The linker takes the faulty object in place of the library's.
run_test() {
    timeout 60 "${CC:-cc}" -o "$work/test" "$BUILD/tests/unit/$1_test.o" "$work/faulty.o" \
        "$BUILD"/tests/libsupport.a "$BUILD/libstoreproof.a" -s -Wl,--as-needed "${libs[@]}" || exit 2
    CMOCKA_TEST_ABORT=1 timeout --foreground 600 "$work/test" >"$work/log" 2>&1 </dev/null
}

# Prints what became of one fault.
try() {
    local file=verify/$1 text=$2 replacement=$3 source
    source=$(<"$file")
    [[ $source == *"$text"* ]] || { echo "stale" && return; }
    printf '%s\n' "${source/"$text"/"$replacement"}" >"$work/faulty.c"
    timeout 60 "${CC:-cc}" -std=c11 -D_GNU_SOURCE -I. -w -c -o "$work/faulty.o" "$work/faulty.c" ||
        { echo "stale" && return; }
    if [[ $1 == search/* ]]; then
        ORACLE_SCALE=${SEARCH_SCALE:-0.25} run_test soundness && echo harmless && return
    else
        run_test cuts && run_test soundness && run_test elaboration && echo missed && return
    fi
    local outcome=failed
    ! grep -qE '^A wrong proof|outcomes are proved$' <(tail -n 200 "$work/log" | grep -v '^#') || outcome=caught
    echo "$outcome by $(sed -n 's/^\[ RUN *\] //p' "$work/log" | tail -n 1)"
}

# A test that fails anyway would seem to catch every fault.
for test in cuts soundness elaboration; do
    [[ -n ${FAULTS:-} ]] || "$BUILD/tests/unit/${test}_test" >"$work/log" 2>&1 || { cat "$work/log" && exit 1; }
done

ulimit -c 0
while IFS=$'\t' read -r file fault text replacement; do
    printf '%-23s %-48s %s\n' "$file" "$fault" "$(try "$file" "$text" "$replacement")"
done < <(tail -n +2 tests/bench/prover_faults.tsv | grep -E "${FAULTS:-.}") | tee "$work/results"

awk '
    /^search/ { search++; harmless += / harmless$/; next }
    { trusted++; caught += / caught by [a-z_]*$/ }
    END {
        printf "%d of %d faults in the search prove nothing wrong\n", harmless, search
        printf "%d of %d faults in the elaboration or the kernel are caught\n", caught, trusted
        exit harmless + caught < NR
    }' "$work/results"
