#!/usr/bin/env bash
# Configures each folder in PROJECTS with Clang and with `storeproof cc`, and compares all that the
# probes decide: what configure or CMake prints, and the files that it writes. It does so under
# settings that would give an ordinary compilation a line on standard error.
set -euo pipefail

[[ -n ${PROJECTS:-} ]] || { echo "skipped: PROJECTS names no folder" && exit; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset MAKEFLAGS MAKELEVEL
mkdir "$scratch/bin"
export CC=$scratch/bin/clang XDG_CACHE_HOME=$scratch/cache

# decide TOOL COMPILER: prints what the probes decide. Both compilers go by one name.
decide() (
    printf '#!/bin/sh\nexec %s "$@"\n' "$2" >"$CC"
    chmod +x "$CC"
    rm -rf "$scratch/tree"
    cp -a "$scratch/source" "$scratch/tree"
    cd "$scratch/tree"
    if [[ $1 == configure ]]; then
        timeout 600 ./configure 2>&1 || echo "stopped with status $?"
    else
        timeout 600 cmake -B built 2>&1 | sed 's/ ([0-9.]*s)$//' || echo "stopped with status $?"
    fi
    find . -type f \( -name Makefile -o -name '*.h' -o -name libtool -o -name CMakeCache.txt \) -print0 |
        sort -z | xargs -0 cat
)

status=0
for project in $PROJECTS; do
    rm -rf "$scratch/source"
    cp -a "$project" "$scratch/source"
    [[ -x $project/configure || ! -f $project/configure.ac ]] || autoreconf -fi "$scratch/source" &>/dev/null
    for tool in configure CMakeLists.txt; do
        [[ -f $scratch/source/$tool ]] || continue
        for setting in CFLAGS=-O2 'CFLAGS=-O2 -flto' STOREPROOF_FUNCTION=elsewhere; do
            (
                export CFLAGS=-O2 "${setting?}"
                decide $tool clang-22 >"$scratch/plain"
                decide $tool "$STOREPROOF cc" >"$scratch/checked"
            )
            same=identical
            diff "$scratch/plain" "$scratch/checked" >&2 || same=DIFFERENT status=1
            ! grep -q '^stopped with' "$scratch/plain" || same+=", though it fails with Clang too"
            echo "$(basename "$project"), $tool, $setting: $(grep -ciE '^(checking|-- )' "$scratch/plain") lines of probes, $same"
        done
    done
done
exit $status
