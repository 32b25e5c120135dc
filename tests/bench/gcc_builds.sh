#!/usr/bin/env bash
# The benchmark `builds` with each compiler in GCCS (by default `gcc`, and any in BUILD/gcc-*): once
# for `dse` and `store-merging` alone, and once for all the memory passes.
set -euo pipefail
shopt -s nullglob

[[ -n ${PROJECTS:-} ]] || { echo "skipped: PROJECTS names no folder" && exit; }
installed=(gcc "$BUILD"/gcc-*/bin/*-linux-gnu-gcc)
export GCCS=${GCCS:-${installed[*]}} REBUILD=${REBUILD:-no}

status=0
for passes in dse,store-merging memory; do
    echo "--passes $passes"
    STOREPROOF_PASSES=$passes RESULTS=${RESULTS:+$RESULTS/$passes} tests/bench/builds.sh || status=1
done
exit $status
