# The set-up of the benchmarks that run campaigns. `work` is a folder that is removed at the end.
# shellcheck shell=bash
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export XDG_STATE_HOME=$work/state

# timed COMMAND...: keeps its times for `seconds`, and returns its status.
timed() {
    local TIMEFORMAT='%R %U %S'
    { time "$@" 2>&3; } 3>&2 2>"$work/time"
}

# Each takes a format, and prints a time of the last `timed`: the processor's, or by the clock.
seconds() { awk -v format="$1" '{ printf format "\n", $2 + $3 }' "$work/time"; }
clock_seconds() { awk -v format="$1" '{ printf format "\n", $1 }' "$work/time"; }

# list_findings CAMPAIGN
list_findings() {
    jq --raw-output '"  \(.pass): \(.cause)\(if .shown then "" else " (not shown)" end)"' \
        "$1"/findings/*/finding.json 2>/dev/null
}

# install_engines COMMAND: sets `engines` from ENGINES, and copies them and the command to `work`.
# Outside the source tree, the command takes the engines that lie beside it.
install_engines() {
    local engine
    engines=${ENGINES:-builtin libfuzzer afl}
    cp "$1" "$work/storeproof"
    for engine in $engines; do
        [[ $engine == builtin ]] || cp -r "$BUILD/planted/$engine" "$work"
    done
}

# finds_fault OPTION...: a timed campaign of that copy, from no corpus to its first finding. Its
# counts are left in `work`/summary. An error ends the shell.
finds_fault() {
    local status=0
    rm -rf "$work/out"
    timed "$work/storeproof" fuzz --json --first --jobs 1 --out "$work/out" "$@" \
        >"$work/summary" 2>"$work/log" || status=$?
    ((status < 2)) || { cat "$work/log" >&2 && exit 1; }
    ((status == 1))
}
