#!/usr/bin/env bash
# Times each subcommand on a small and a large input, in processor time. The large inputs are
# generated, and have 100 times the functions of the small ones. A row is left out without its tool, and
# those of Go without a STOREPROOF_CACHE that has its exporter.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export XDG_CACHE_HOME=$scratch/cache XDG_STATE_HOME=$scratch/state
unset MAKELEVEL MAKEFLAGS
TIMEFORMAT='%3U %3S'
failed=0

# Any verdict will do, but bad usage or a crash must not pass for speed.
seconds_of() {
    local status=0
    { time "$@" >output 2>&1 || status=$?; } 2>seconds
    ((status < 2 || status == 3)) || { tail -n 3 output >&2 && failed=1; }
    awk '{ printf "%9.3f", $1 + $2 }' seconds
}

# row TITLE WORD...: {N} in a word is the size's name, and {C} its number of functions.
row() {
    local words=("${@:2}") sized
    printf '%-34s' "$1"
    for size in small:5 large:500; do
        sized=("${words[@]//\{N\}/${size%:*}}")
        seconds_of "${sized[@]//\{C\}/${size#*:}}"
    done
    echo
}

write_sources() {
    for ((i = 0; i < $2; i++)); do
        echo "struct s$i { long a[$((i % 7 + 2))]; }; void see(void *);"
        echo "void f$i(struct s$i *p, long x) { struct s$i t = *p; t.a[1] = x; t.a[0] += $i; *p = t; see(p); }"
    done >"$1.c"
    for ((i = 0; i < $2; i++)); do
        echo "pub fn f$i(p: &mut [u64; $((i % 7 + 2))], x: u64) { let mut t = *p; t[1] = x; t[0] ^= $i; *p = t; }"
    done | sed 's/^/#[no_mangle] /' >"$1.rs"
    mkdir "$1"
    printf '[package]\nname = "%s"\nedition = "2021"\n[lib]\npath = "../%s.rs"\n' "$1" "$1" >"$1/Cargo.toml"
    "$STOREPROOF" gen --seed 77 --count "$2" >"$1.ssa"
    "$STOREPROOF" gen --seed 77 --count "$2" --emit llvm >"$1.ll"
    "$STOREPROOF" gen --seed 77 --count "$2" --emit go >"$1.go"
    { cat "$1.ll" && sed -n 's/@restart/@at_fault/; /^define/,/^}/p' "$OLDPWD/examples/shift.ll"; } >"$1-wrong.ll"
}
write_sources small 5
write_sources large 500

s=("$STOREPROOF" --jobs 1)
printf '%-34s%9s%9s\n' seconds small large
row gen "${s[@]}" gen --count '{C}'
row opt "${s[@]}" opt '{N}.ssa' -o '{N}-after.ssa'
row 'check, two files' "${s[@]}" check --timeout 0.1 '{N}.ssa' '{N}-after.ssa'
row 'check --target core' "${s[@]}" check --timeout 1 '{N}.ssa' --target core --out '{N}-checked'
row run "${s[@]}" run '{N}-wrong.ll' --function at_fault
row 'check --target llvm:dse' "${s[@]}" check --timeout 0.1 '{N}.ll' --target llvm:dse
row 'fuzz --target core' "${s[@]}" fuzz --target core --seed 77 --runs '{C}0'
row 'fuzz --target llvm:memcpyopt' "${s[@]}" fuzz --target llvm:memcpyopt --seed 77 --runs '{C}0' --out '{N}-campaign'
row reduce "${s[@]}" reduce '{N}-wrong.ll' --target llvm:memcpyopt
row recheck "${s[@]}" recheck '{N}-campaign'
row merge "${s[@]}" merge '{N}-merged' '{N}-campaign'
row 'report, of a campaign' "${s[@]}" report '{N}-campaign'
row 'report, of checks' "${s[@]}" report '{N}-checked'
if command -v clang-22 >/dev/null; then
    row 'cc -E' "${s[@]}" cc -E '{N}.c'
    row '  Clang alone' clang-22 -E '{N}.c'
    row 'cc -O2' "${s[@]}" cc -O2 -c '{N}.c'
    row 'c++ -O2' "${s[@]}" c++ -w -O2 -c '{N}.c'
    row '  Clang alone' clang-22 -O2 -c '{N}.c'
fi
if [[ $(rustc -vV 2>/dev/null) == *'LLVM version: 22.'* ]]; then
    row 'rustc -O' "${s[@]}" rustc -O --crate-type lib '{N}.rs'
    row 'cargo build --release' "${s[@]}" --out cargo cargo build --release --manifest-path '{N}/Cargo.toml'
    row '  rustc alone' rustc -O --crate-type lib '{N}.rs'
fi
if [[ -n ${STOREPROOF_CACHE:-} ]] && command -v go >/dev/null; then
    # These fill the caches.
    "${s[@]}" go build -o /dev/null small.go >/dev/null 2>&1 || true
    "${s[@]}" check small.go --target go >/dev/null 2>&1 || true
    row 'check --target go' "${s[@]}" check --timeout 0.1 '{N}.go' --target go
    row 'go build' "${s[@]}" go build -o /dev/null '{N}.go'
fi
for words in passes man 'completion bash' 'prove dse'; do
    printf '%-34s' "$words"
    # shellcheck disable=SC2086 # several words
    seconds_of "$STOREPROOF" $words
    echo
done
exit $failed
