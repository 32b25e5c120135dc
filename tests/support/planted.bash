# Wrong values planted in the output of LLVM's passes.

# Writes ./NAME: opt-22, with a sed script run over what it prints.
plant_in_opt() {
    printf '#!/bin/bash\nset -o pipefail\nopt-22 "$@" | sed -E %q\n' "$2" >"$1"
    chmod +x "$1"
}

# Whether the file shows a wrong value under the pass with the planted opt, and none with the stock
# one. Arguments: the file, the pass and the opt.
shows_planted_fault() {
    local check=("$STOREPROOF" check "$1" --target "llvm:$2" --fail-on value --timeout 5 --jobs 1)
    "${check[@]}" --opt "$3" &>/dev/null && return 1
    (($? == 1)) || return 1
    "${check[@]}" &>/dev/null || (($? == 3))
}
