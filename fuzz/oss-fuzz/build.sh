#!/bin/bash
# Copyright 2026 The storeproof authors
#
# Licensed under the Apache License, Version 2.0 (the "License");
# you may not use this file except in compliance with the License.
# You may obtain a copy of the License at
#
#      http://www.apache.org/licenses/LICENSE-2.0
#
# Unless required by applicable law or agreed to in writing, software
# distributed under the License is distributed on an "AS IS" BASIS,
# WITHOUT WARRANTIES OR CONDITIONS OF ANY KIND, either express or implied.
# See the License for the specific language governing permissions and
# limitations under the License.

# Builds the fuzz targets, their seed corpora, dictionary and options in $OUT, as OSS-Fuzz and
# ClusterFuzzLite expect. It runs in the project's root.
set -euo pipefail

targets=(fuzz_passes fuzz_parser)
# MemorySanitizer would need an instrumented Z3, and the 32-bit image has none.
if [[ ${SANITIZER:-address} != memory && ${ARCHITECTURE:-x86_64} != i386 ]]; then
    targets+=(fuzz_proofs)
    mkdir -p "$OUT/lib"
    z3=$(ldconfig -p | awk '$1 ~ /^libz3\.so\./ && !seen++ { print $NF }')
    cp -L "${z3:?libz3 is not installed}" "$OUT/lib/"
fi

# LLVM's passes are fuzzed where LLVM is installed. Its library travels with all that it needs.
llvm_targets=()
llvm=$("${LLVM_CONFIG:-llvm-config-22}" --link-shared --libfiles 2>/dev/null || true)
if [[ $llvm && -d $OUT/lib ]]; then
    llvm_targets=(fuzz_opt)
    cp -L "$llvm" "$OUT/lib/libLLVM.so"
    {
        ldd "$llvm" | awk '$3 ~ /^\// && $1 !~ /^lib(c|m|gcc_s)\.so/ { print $3 }'
        ldconfig -p | awk '$1 ~ /^lib(jansson|xxhash)\.so\./ && !seen[$1]++ { print $NF }'
    } | xargs cp -L -t "$OUT/lib"
    # storeproof is the judge here and not the subject, so it gets no sanitizer. Without its C++
    # plugin it starts no process.
    env -u CC -u CFLAGS -u CXXFLAGS -u LDFLAGS make -s -j"$(nproc)" INSTALL=no CXX=none \
        CFLAGS="${JUDGE_CFLAGS:--O2}" BUILD="$WORK/judge" "$WORK/judge/libstoreproof.a"
fi

# Hashes, random numbers and the interpreter's arithmetic wrap on purpose.
CFLAGS+=" -fno-sanitize=unsigned-integer-overflow"
options=()
if [[ ${FUZZING_ENGINE:-libfuzzer} != libfuzzer ]]; then
    options+=(MUTATOR=)
fi
# shellcheck disable=SC2016 # make and the loader expand $ORIGIN
make -s -j"$(nproc)" -f fuzz/targets/Makefile WORK="$WORK/objects" OUT="$OUT" CFLAGS="$CFLAGS" \
    Z3_LIBS='-lz3 -Wl,-rpath,\$$ORIGIN/lib' ARCHIVE="$WORK/judge/libstoreproof.a" \
    "${options[@]}" "${targets[@]/#/$OUT/}" "${llvm_targets[@]/#/$OUT/}"

# A fault that shows every second would hide those of the other passes, so the chief ones get a
# target each.
chief_passes='sroa instcombine simplifycfg gvn memcpyopt dse licm loop-idiom loop-vectorize slp-vectorizer'
for pass in ${llvm_targets:+$chief_passes}; do
    ln -f "$OUT/fuzz_opt" "$OUT/fuzz_opt-$pass"
    llvm_targets+=("fuzz_opt-$pass")
done
for target in "${llvm_targets[@]}"; do
    printf '[libfuzzer]\nmax_len = 16384\nlen_control = 0\ndetect_leaks = 0\n[asan]\ndetect_leaks = 0\n' \
        >"$OUT/$target.options"
done

for target in "${targets[@]}"; do
    rm -f "$OUT/${target}_seed_corpus.zip"
    zip -qj "$OUT/${target}_seed_corpus.zip" seeds/*.ssa
    printf '[libfuzzer]\nmax_len = 16384\nlen_control = 0\n' >"$OUT/$target.options"
done

zip -qj "$OUT/fuzz_parser_seed_corpus.zip" seeds/machine/*.mach

# Most words come from the parser's own tables, so that the dictionary keeps up with them.
{
    cat fuzz/oss-fuzz/ssa.dict
    sed -n 's/^SP_OP([A-Z_]*, *\("[^"]*"\).*/\1/p' core/ir/ops.def
    sed -n 's/^ *\(FLAG\|CHOICE\)(\("[^"]*"\).*/\2/p' core/text/words.c
} >"$OUT/fuzz_parser.dict"
