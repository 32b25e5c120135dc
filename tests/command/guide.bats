#!/usr/bin/env bats
# Follows docs/adding-a-rule.md in a copy of the project.
# Runs once: it tests a build of its own.

load ../support/common

# Prints the guide's nth block of this kind.
block() {
    awk -v fence="\`\`\`$1" -v wanted="$2" '
        /^```/ { inside = $0 == fence && ++seen == wanted; next }
        inside' "$ROOT/docs/adding-a-rule.md"
}

apply() {
    for number in "$@"; do
        block diff "$number" | patch --quiet --fuzz=0 -p1
    done
    make --silent -j2 build/storeproof
}

@test "the guide's rule is unclaimed, then refuted, then proved" {
    cp -a "$ROOT"/{Makefile,mk,bridge,cli,core,fuzz,library,verify} .
    mkdir build
    cp -a "$ROOT"/build/{settings,bridge,cli,core,fuzz,library,verify} build

    apply 1 2
    run -1 build/storeproof prove dse --size 0
    says "$(block text 1)"

    apply 3
    run -1 build/storeproof prove dse --first
    says "$(block text 2)"
    sed -n '/^ssa 1/,$p' <<<"$output" >pair.ssa
    grep -q '%n' pair.ssa
    run -1 storeproof check pair.ssa
    says refuted

    apply 4
    run -0 build/storeproof prove dse --size 2
    says "$(block text 3)"
}
