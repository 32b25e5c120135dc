#!/usr/bin/env bash
# How many generated C functions each of GCC's memory passes changes, and the processor time that
# they take to write and to compile. GCC names another compiler.
set -euo pipefail
count=2000
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

TIMEFORMAT="writing $count functions, with a main: %U s user, %S s system"
time "$STOREPROOF" gen --emit c --seed 1 --count "$count" >"$folder/a.c"
sed '/^#pragma GCC optimize/,$d' "$folder/a.c" >"$folder/functions.c"
TIMEFORMAT="compiling them at -O2, without it: %U s user, %S s system"
time "${GCC:-gcc}" -O2 -w -Wno-packed-bitfield-compat -Wno-psabi -S -o /dev/null "$folder/functions.c"
tests/support/gcc-firings "${GCC:-gcc}" <"$folder/functions.c" |
    awk -v count="$count" '{ printf "%-14s%5.1f%%\n", $1, 100 * $2 / count }'
