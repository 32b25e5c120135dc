#!/usr/bin/env bats
# Follows docs/adding-a-rule.md and docs/adding-a-pass.md, each in a copy of the project.
# Runs once: it tests builds of its own.

load ../support/common
load ../support/guides

copy_project() {
    page=$1
    cp -a "$ROOT"/{Makefile,mk,bridge,checks,cli,core,fuzz,library,results,verify} .
    mkdir build
    cp -a "$ROOT"/build/{settings,bridge,checks,cli,core,fuzz,library,results,verify} build
    export INSTALL=no
}

block() {
    guide_block "$page" "$@"
}

apply() {
    for number in "$@"; do
        block diff "$number" | patch --quiet --fuzz=0 -p1
    done
    make --silent -j2 build/storeproof
}

@test "the guide's pass is refuted, and then passes its checks" {
    copy_project docs/adding-a-pass.md
    for step in 1 2; do
        apply $step
        follow_guide "$page" $step
    done
}

@test "the guide's rule is unclaimed, then refuted, then proved" {
    copy_project docs/adding-a-rule.md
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
