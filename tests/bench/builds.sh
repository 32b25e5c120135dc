#!/usr/bin/env bash
# Builds each folder in PROJECTS with Clang, with `storeproof cc` and `c++`, and with those once more.
# Compares the object files, and gives the verdicts and the processor time of the builds.
#
# A project is built by its configure script, else by CMake, else by make alone. CMAKE_ARGS and
# MAKE_ARGS are further words for those two. RESULTS names a folder in which to keep the results.
# REBUILD=no leaves out the third build. STOREPROOF_PASSES and STOREPROOF_CLANG are as for `cc`. A folder
# with a Cargo.toml is built by cargo, and what it leaves in target/release counts as its objects.
set -euo pipefail

[[ -n ${PROJECTS:-} ]] || { echo "skipped: PROJECTS names no folder" && exit; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
read -ra cmake_args <<<"${CMAKE_ARGS:-}"
read -ra make_args <<<"${MAKE_ARGS:-}"
PATH=$(dirname "$STOREPROOF"):$PATH
unset MAKEFLAGS MAKELEVEL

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

# build PROJECT NAME CC CXX: prints the seconds. Objects hold their folder, so that is always the same.
build() (
    rm -rf "$scratch/tree"
    cp -a "$1" "$scratch/tree"
    cd "$scratch/tree"
    TIMEFORMAT='%U %S'
    { time CC=$3 CXX=$4 configure_and_make >"../$2.log" 2>&1; } 2>../time || {
        tail -n 30 "../$2.log" >&2
        exit 1
    }
    find . -type f \( -path './target/release/*/*' -prune -o -name '*.o' -print0 -o \
        -path './target/release/[!.]*' ! -name '*.d' -print0 \) | sort -z | xargs -0 sha256sum >"../$2.sums"
    awk '{ print $1 + $2 }' ../time
)

tally() {
    jq --raw-output --slurp '
        (map(.unchanged // 0) | add) as $idle | map(select(.changed)) as $checks
        | ($checks | map(select(.verdict == "proved" or .otherwise)) | length) as $proved
        | "  \($checks | length) rewrites, \(1000 * $proved / ($checks | length) | floor / 10)% proved, "
        + "\($checks | map(select(.otherwise)) | length) of them but for a looseness; "
        + "\($checks | map(select(.harm and .harm != "tolerated")) | length) with a harm that fails a build\n  "
        + ($checks | group_by(.verdict) | map("\(length) \(.[0].verdict)") | join(", "))
        + "; \($idle) runs changed nothing"' "$STOREPROOF_OUT"/records/*.jsonl
}

status=0
for project in $PROJECTS; do
    STOREPROOF_OUT=$(realpath -m "${RESULTS:-$scratch}/$(basename "$project").results")
    export STOREPROOF_OUT STOREPROOF_KEEP_GOING=1
    [[ ! -e $STOREPROOF_OUT ]] || { echo "$STOREPROOF_OUT is there already" >&2 && exit 2; }
    plain=$(build "$project" plain "${STOREPROOF_CLANG:-clang-22}" "${STOREPROOF_CLANG:-clang-22} --driver-mode=g++")
    checked=$(CHECKER=storeproof build "$project" checked 'storeproof cc' 'storeproof c++')
    same=identical
    cmp -s "$scratch/plain.sums" "$scratch/checked.sums" || same=DIFFERENT status=1
    echo "$(basename "$project"): $(wc -l <"$scratch/plain.sums") objects, $same"
    tally
    awk -v a="$plain" -v b="$checked" 'BEGIN { printf "  alone %.1f s, checked %.1f s (%.2f times)\n", a, b, b / a }'
    [[ ${REBUILD:-yes} == yes ]] || continue
    again=$(CHECKER=storeproof build "$project" again 'storeproof cc' 'storeproof c++')
    awk -v a="$plain" -v b="$again" 'BEGIN { printf "  rebuilt %.1f s (%.2f times)\n", b, b / a }'
done
exit $status
