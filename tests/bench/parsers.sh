#!/usr/bin/env bash
# Fuzzes our own readers with libFuzzer, under AddressSanitizer and UBSan, and fails on any fault.
# Each of PARSERS ("ssa mach llvm go replay") gets PARSER_SECONDS (60) of processor time. Corpora and
# faulty inputs stay in $BUILD/parsers, so that a later run goes on from there.
set -euo pipefail

root=$PWD work=$(realpath -m "$BUILD/parsers") limit=${PARSER_SECONDS:-60}
sanitizers=-fsanitize=address,undefined

build() {
    make -s -j"$(nproc)" -f fuzz/targets/Makefile WORK="$BUILD/parsers/objects" OUT="$work" CC=clang CXX=clang \
        CFLAGS="-O1 -g1 $sanitizers,fuzzer-no-link -fno-sanitize-coverage=trace-cmp -fno-sanitize-recover=all" \
        CXXFLAGS="$sanitizers" LIB_FUZZING_ENGINE=-fsanitize=fuzzer "$work/$1"
}

as_ssa() { "$STOREPROOF" opt --passes copyelim=0 "$1"; }
generate() { for seed in {1..20}; do "$STOREPROOF" gen --seed "$seed" --emit "$1" >"gen-$seed"; done; }

small_go_pairs() {
    "$STOREPROOF" go build sync >/dev/null || true
    cat "${STOREPROOF_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/storeproof}"/go-*/pairs/*.pairs | awk '
        /^pair\t/ { text = "" }
        { text = text $0 "\n" }
        /^end$/ && length(text) < 5000 && n < 300 {
            name = "pair-" ++n
            printf "storeproof-go\t1\n%sdone\n", text >name
            close(name)
        }'
}

# Fills the current folder with inputs to start from.
seed() {
    case $1 in
    ssa)
        cp "$root"/seeds/*.ssa . && generate ssa
        for file in "$root"/tests/cases/semantics/*.ok.ll; do as_ssa "$file" >"${file##*/}"; done
        ;;
    mach) cp "$root"/seeds/machine/*.mach . && generate mach ;;
    llvm) cp "$root"/tests/cases/{semantics,live}/*.ll . && generate llvm ;;
    go) small_go_pairs ;;
    replay)
        for file in "$root"/tests/cases/{semantics,reported}/*.bad.ll; do
            { "$STOREPROOF" check --json --timeout 1 "$file" || true; } >"${file##*/}"
            as_ssa "$file" >>"${file##*/}"
        done
        ;;
    esac
}

# LLVM's own reader crashes on some damaged text, which the command must refuse as bad input.
is_llvms_fault() {
    local status=0
    grep -q ' in \(LLVMParseIRInContext2\|LLVMVerifyModule\|llvm::LLParser::\|llvm::verifyModule\)' "$work/log" || return
    cp "$1" "$work/damaged.ll"
    "$STOREPROOF" check "$work/damaged.ll" 2>/dev/null || status=$?
    ((status == 2))
}

# fuzz NAME TARGET: libFuzzer stops at a crash, so it starts again until the time is spent.
fuzz() {
    local corpus=$work/corpus-$1 spent=0 runs=0 faults=0 in_llvm=0 TIMEFORMAT='%0U %0S' user system
    build "$2"
    [[ -d $corpus ]] || (mkdir "$corpus" && cd "$corpus" && seed "$1")
    while ((spent < limit && faults < 5)); do
        rm -f "$work/crash"
        { time "$work/$2" "$corpus" -max_total_time=$((limit - spent)) -max_len=6000 -timeout=20 \
            -print_final_stats=1 -exact_artifact_path="$work/crash" >"$work/log" 2>&1 || true; } 2>"$work/time"
        read -r user system <"$work/time"
        spent=$((spent + user + system + 1))
        runs=$((runs + $(awk '/^stat::number_of_executed_units/ { n = $2 } END { print n + 0 }' "$work/log")))
        [[ -e $work/crash ]] || continue
        if [[ $1 == llvm ]] && is_llvms_fault "$work/crash"; then
            in_llvm=$((in_llvm + 1))
            continue
        fi
        faults=$((faults + 1))
        mv "$work/crash" "$work/fault-$1-$faults" && mv "$work/log" "$work/fault-$1-$faults.log"
        echo "$work/fault-$1-$faults: $(grep -m 1 'Check failed\|SUMMARY' "$work/fault-$1-$faults.log")"
    done
    printf '%-7s %d inputs in %d s, %d faults' "$1" "$runs" "$spent" "$faults"
    if ((in_llvm)); then echo "; $in_llvm crashes of LLVM's reader, each refused"; else echo; fi
    ((faults == 0)) || status=1
}

status=0
for parser in ${PARSERS:-ssa mach llvm go replay}; do
    case $parser in
    ssa | mach) fuzz "$parser" fuzz_parser ;;
    go) if command -v go >/dev/null; then fuzz go fuzz_go_pairs; else echo "go      skipped: Go is not installed"; fi ;;
    *) fuzz "$parser" "fuzz_$parser" ;;
    esac
done
exit $status
