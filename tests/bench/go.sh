#!/usr/bin/env bash
# The Go on PATH: verdicts on std, the same with a live store deleted, a campaign, and planted faults.
# GO_PARTS picks among "std broken campaign planted". GO_ARCHS is for std, and GO_SECONDS for the
# campaign. Each part that builds a compiler or std first takes about two minutes.
set -euo pipefail
command -v go >/dev/null || { echo "skipped: Go is not installed" && exit 0; }

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
export STOREPROOF_CACHE=$folder/cache
wants() { [[ " ${GO_PARTS:-std broken campaign planted} " == *" $1 "* ]]; }

# timed WHAT COMMAND...: status 1 means that something was found.
timed() {
    /usr/bin/time --quiet -o "$folder/time" -f "$1: %U s user, %S s system, %M KB" "${@:2}" \
        >"$folder/out" 2>"$folder/errors" || (($? == 1)) || { cat "$folder/errors" >&2 && exit 1; }
    cat "$folder/time"
}

std() {
    GOARCH=$1 timed "$1: build and check" "$STOREPROOF" --json go build std
    GOARCH=$1 timed "$1: check alone" "$STOREPROOF" --json go build std
    jq -rs '(group_by(.verdict)[] | "  \(length) \(.[0].verdict)"),
            (.[] | select(.verdict == "refuted") | "  refuted: \(.function), \(.pass)")' "$folder/out"
}

"$STOREPROOF" check --target go tests/cases/go/stride.go >/dev/null || true # builds the exporter
if wants std || wants broken; then std amd64; fi
if wants broken; then "$BUILD/tests/bench/tools/go_pairs" break 500 3 "$folder"/cache/*/pairs/*.pairs | tail -n 1; fi
if wants std; then for arch in ${GO_ARCHS-s390x arm64}; do std "$arch"; done; fi

if wants campaign || wants planted; then
    timed campaign "$STOREPROOF" fuzz --target go --jobs 1 --seed 1 --time "${GO_SECONDS:-1200}" --out "$folder/stock"
    cat "$folder/out"
fi

wants planted || exit 0
faults=$(tests/bench/tools/plant-go-faults "$folder/planted")
export GOFLAGS=-overlay=$folder/planted/overlay.json
"$STOREPROOF" check --target go tests/cases/go/stride.go >/dev/null || true
for fault in $faults; do
    PLANTED=$fault timed "$fault" "$STOREPROOF" fuzz --target go --jobs 1 --seed 1 --time 120 --first \
        --known "$folder/stock" --out "$folder/$fault"
    jq --raw-output '"  function \(.program): \(.cause)"' "$folder/$fault"/findings/*/finding.json
done
