# What the command tests share. Load it with `load ../support/common`.
# Each test runs in an empty folder of its own, with the build under test as `storeproof`.
# shellcheck disable=SC2154 # bats's `run` sets $output

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
STOREPROOF=${STOREPROOF:-$ROOT/build/storeproof}
export XDG_STATE_HOME=$BATS_RUN_TMPDIR/state
PATH=$(dirname "$STOREPROOF"):$PATH

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# Checks that the last `run` printed the text.
says() {
    [[ $output == *"$1"* ]] || {
        printf 'expected "%s" in:\n%s\n' "$1" "$output"
        return 1
    }
}

# Checks that a jq filter holds of the list of JSON lines that the last `run` printed. It skips
# warnings, which `run` mixes in from standard error.
json_holds() {
    sed '/^storeproof: warning: /d' <<<"$output" | jq --exit-status --slurp "$1" >/dev/null || {
        printf 'expected %s of:\n%s\n' "$1" "$output"
        return 1
    }
}

# After `run --separate-stderr`: checks that standard error is one line, which holds the text.
warns_once() {
    [[ $stderr == *"$1"* && $stderr != *$'\n'* ]] || {
        printf 'expected one line with "%s" in:\n%s\n' "$1" "$stderr"
        return 1
    }
}

needs_llvm() {
    storeproof --version | grep -q 'LLVM [0-9]' || skip "built without LLVM 22"
}

needs_program() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
}

llvm_library_of() {
    ldd "$(command -v "$1")" | awk '$1 ~ /^libLLVM/ { print $3 }'
}
