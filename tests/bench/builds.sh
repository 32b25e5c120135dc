#!/usr/bin/env bash
# Builds each folder in PROJECTS with Clang, with `storeproof cc` and `c++`, and with those once more.
# Compares the object files, and gives the verdicts and the processor time of the builds.
#
# A project is built by its configure script, else by CMake, else by make alone. CMAKE_ARGS and
# MAKE_ARGS are further words for those two. RESULTS names a folder in which to keep the results.
# REBUILD=no leaves out the third build. STOREPROOF_PASSES and STOREPROOF_CLANG are as for `cc`. A folder
# with a Cargo.toml is built by cargo, and what it leaves in target/release counts as its objects.
#
# GCCS lists compilers to take in Clang's place, each in turn under `storeproof gcc` and `g++`.
set -euo pipefail

[[ -n ${PROJECTS:-} ]] || { echo "skipped: PROJECTS names no folder" && exit; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
read -ra cmake_args <<<"${CMAKE_ARGS:-}"
read -ra make_args <<<"${MAKE_ARGS:-}"
PATH=$(dirname "$STOREPROOF"):$PATH
unset MAKEFLAGS MAKELEVEL

# shellcheck disable=SC2317 # `time` has a shell of its own run it
configure_and_make() {
    if [[ -x configure ]]; then
        ./configure && make "${make_args[@]}"
    elif [[ -f CMakeLists.txt ]]; then
        cmake -B built -DCMAKE_BUILD_TYPE=RelWithDebInfo "${cmake_args[@]}" && make -C built "${make_args[@]}"
    elif [[ -f Cargo.toml ]]; then
        ${CHECKER:-} cargo build --release --offline
    else
        make CC="$CC" CXX="$CXX" "${make_args[@]}"
    fi
}

# build PROJECT NAME CC CXX: prints the seconds, and the megabytes of the largest process. Objects hold their folder, so that is always the same.
build() (
    rm -rf "$scratch/tree"
    cp -a "$1" "$scratch/tree"
    cd "$scratch/tree"
    CC=$3 CXX=$4 /usr/bin/time -o ../time -f '%U %S %M' bash -c \
        "$(declare -p cmake_args make_args && declare -f configure_and_make); configure_and_make" \
        >"../$2.log" 2>&1 || {
        tail -n 30 "../$2.log" >&2
        exit 1
    }
    find . -type f \( -path './target/release/*/*' -prune -o -name '*.o' -print0 -o \
        -path './target/release/[!.]*' ! -name '*.d' -print0 \) | sort -z | xargs -0 sha256sum >"../$2.sums"
    awk '{ print $1 + $2, int($3 / 1024) }' ../time
)

tally() {
    jq --raw-output --slurp '
        (map(.unchanged // 0) | add) as $idle | map(select(.changed)) as $checks
        | ($checks | map(select(.verdict == "proved" or .otherwise)) | length) as $proved
        | "  \($checks | length) rewrites, \(1000 * $proved / ($checks | length) | floor / 10)% proved, "
        + "\($checks | map(select(.otherwise)) | length) of them but for a looseness; "
        + "\($checks | map(select(.harm and .harm != "tolerated")) | length) with a harm that fails a build\n  "
        + ($checks | group_by(.verdict) | map("\(length) \(.[0].verdict)") | join(", "))
        + "; \($idle) runs changed nothing",
        ($checks | map(select($is_gcc and (.pass == "dse" or .pass == "store-merging"))) | select(length > 0)
            | "  dse and store-merging: \(map(select(.verdict == "proved")) | length) of \(length) proved"),
        ($checks | map(select(.assumes)) | select(length > 0) | "  \(length) proofs assume what is not checked"),
        ($checks[] | select(.harm and .harm != "tolerated") | "  refuted: \(.function), \(.pass)")' \
        --argjson is_gcc "$1" "$STOREPROOF_OUT"/records/*.jsonl
}

# measure PROJECT TITLE CC CXX STAND_IN_CC STAND_IN_CXX
measure() {
    local plain checked again same=identical
    STOREPROOF_OUT=$(realpath -m "${RESULTS:-$scratch}/$2.results")
    [[ ! -e $STOREPROOF_OUT ]] || { echo "$STOREPROOF_OUT is there already" >&2 && exit 2; }
    plain=$(build "$1" plain "$3" "$4")
    checked=$(CHECKER=storeproof build "$1" checked "storeproof $5" "storeproof $6")
    cmp -s "$scratch/plain.sums" "$scratch/checked.sums" || same=DIFFERENT status=1
    echo "$2: $(wc -l <"$scratch/plain.sums") objects, $same"
    tally "$([[ $5 == gcc ]] && echo true || echo false)"
    awk '{ printf "  alone %.1f s and %d MB, checked %.1f s (%.2f times) and %d MB\n", $1, $2, $3, $3 / $1, $4 }' \
        <<<"$plain $checked"
    [[ ${REBUILD:-yes} == yes ]] || return 0
    again=$(CHECKER=storeproof build "$1" again "storeproof $5" "storeproof $6")
    awk '{ printf "  rebuilt %.1f s (%.2f times)\n", $3, $3 / $1 }' <<<"$plain $again"
}

status=0 clang=${STOREPROOF_CLANG:-clang-22}
export STOREPROOF_OUT STOREPROOF_KEEP_GOING=1
for project in $PROJECTS; do
    [[ -n ${GCCS:-} ]] || measure "$project" "$(basename "$project")" "$clang" "$clang --driver-mode=g++" cc c++
    for gcc in ${GCCS:-}; do
        gcc=$(realpath --no-symlinks "$(command -v "$gcc")")
        name=${gcc##*/}
        # The plugin is built once for all projects, so that is not timed.
        STOREPROOF_OUT=$scratch/first storeproof --gcc "$gcc" gcc -O2 -S -o /dev/null -x c - <<<'int x;'
        STOREPROOF_GCC=$gcc measure "$project" "$(basename "$project")-gcc-$("$gcc" -dumpfullversion)" \
            "$gcc" "${gcc%/*}/${name/gcc/g++}" gcc g++
    done
done
exit $status
