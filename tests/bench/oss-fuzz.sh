#!/usr/bin/env bash
# Runs fuzz/oss-fuzz/build.sh with OSS-Fuzz's variables under both engines, runs each target from a
# moved $OUT, and measures the lines of the passes that libFuzzer reaches in SECONDS_EACH (20).
set -euo pipefail

if [[ " ${BENCH:-} " != *" oss-fuzz "* ]]; then
    echo "skipped, as it builds everything twice: run it with BENCH=oss-fuzz"
    exit
fi
seconds=${SECONDS_EACH:-20}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# build ENGINE CC CXX FLAGS LIBRARY: leaves the targets in $work/ENGINE, with their seeds unpacked.
build() {
    local flags="-O1 -fno-omit-frame-pointer -gline-tables-only $4"
    mkdir -p "$work/out" "$BUILD/oss-fuzz/$1"
    FUZZING_ENGINE=$1 SANITIZER=address CC=$2 CXX=$3 CFLAGS=$flags CXXFLAGS=$flags AFL_QUIET=1 \
        LIB_FUZZING_ENGINE=$5 WORK=$BUILD/oss-fuzz/$1 OUT=$work/out fuzz/oss-fuzz/build.sh
    mv "$work/out" "$work/$1"
    for target in fuzz_passes fuzz_proofs fuzz_parser; do
        unzip -qd "$work/$1/$target.corpus" "$work/$1/${target}_seed_corpus.zip"
    done
    ldd "$work/$1/fuzz_proofs" | grep "$work/$1/lib/libz3" >/dev/null
}

# Shows a run's output only if it fails.
quietly() {
    "$@" >"$work/log" 2>&1 || { tail -n 80 "$work/log" && return 1; }
}

# show_llvm_fault ENGINE CRASH_FILE: it must fail again, in the LLVM that lies beside the target.
show_llvm_fault() {
    { LD_DEBUG=files "$work/$1/fuzz_opt-memcpyopt" "$2"; } >"$work/log" 2>&1 || true
    grep -q "calling init: $work/$1/lib/libLLVM.so" "$work/log"
    echo "$1 fuzz_opt-memcpyopt: $(grep -o 'Check failed: memcpyopt.*' "$work/log")"
    grep -q 'Check failed: memcpyopt' "$work/log"
}

build libfuzzer clang clang++ \
    '-fsanitize=address,fuzzer-no-link -fprofile-instr-generate -fcoverage-mapping' -fsanitize=fuzzer
for target in fuzz_passes fuzz_proofs fuzz_parser; do
    path=$work/libfuzzer/$target
    options=(-seed=1 -max_len=16384 -len_control=0 "-max_total_time=$seconds" -artifact_prefix="$BUILD/")
    [[ ! -f $path.dict ]] || options+=("-dict=$path.dict")
    LLVM_PROFILE_FILE=$path.profraw quietly "$path" "${options[@]}" "$path.corpus"
    echo "libfuzzer $target: $(grep '^Done' "$work/log")"
done
path=$work/libfuzzer/fuzz_passes
llvm-profdata merge -o "$path.profile" "$path.profraw"
llvm-cov export -summary-only -instr-profile "$path.profile" "$path" core/passes |
    jq -r '.data[0].totals.lines | "fuzz_passes reaches \(.covered) of the \(.count) lines of core/passes"'

if [[ -f $work/libfuzzer/fuzz_opt ]]; then
    export ASAN_OPTIONS=detect_leaks=0 LLVM_PROFILE_FILE=$work/unused.profraw
    "$work/libfuzzer/fuzz_opt-memcpyopt" -seed=1 -max_len=16384 -max_total_time=60 \
        -exact_artifact_path="$work/crash" >/dev/null 2>&1 || true
    show_llvm_fault libfuzzer "$work/crash"
    quietly "$work/libfuzzer/fuzz_opt" -seed=1337 -runs=4
    unset ASAN_OPTIONS
fi

build afl afl-clang-fast afl-clang-fast++ -fsanitize=address "${AFL_DRIVER:-/usr/lib/afl/libAFLDriver.a}"
export AFL_NO_UI=1 AFL_SKIP_CPUFREQ=1 AFL_NO_AFFINITY=1 AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1
for target in fuzz_passes fuzz_proofs fuzz_parser; do
    path=$work/afl/$target
    quietly afl-fuzz -i "$path.corpus" -o "$path.out" -t 25000 -V "$seconds" -- "$path"
    echo "afl $target: $(awk '/^execs_done/ { print $3 }' "$path.out/default/fuzzer_stats") runs"
    ! compgen -G "$path.out/default/crashes/id*" || { cp -r "$path.out/default/crashes" "$BUILD" && exit 1; }
done
if [[ -f $work/afl/fuzz_opt ]]; then
    mkdir "$work/start" && echo start >"$work/start/seed"
    AFL_BENCH_UNTIL_CRASH=1 quietly afl-fuzz -i "$work/start" -o "$work/opt.out" -t 25000 -V 60 -- \
        "$work/afl/fuzz_opt-memcpyopt"
    show_llvm_fault afl "$(compgen -G "$work/opt.out/default/crashes/id*" | head -1)"
fi
