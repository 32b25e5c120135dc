#!/usr/bin/env bats
# Runs the commands of docs/builds.md.
# Runs once: it is mostly the time of other tools, and builds.bats has the sanitizers.

load ../support/common
load ../support/guides
load ../support/sources

setup() {
    set_up_build
}

run_block() {
    run -0 bash -e <(guide_block docs/builds.md sh "$1")
}

@test "make, CMake and one file" {
    needs_program cmake
    echo 'all: list.o' >Makefile
    run_block 1
    [[ -s results/report.html ]]
    printf '%s\n' 'cmake_minimum_required(VERSION 3.13)' 'project(list C)' 'add_library(list list.c)' \
        >CMakeLists.txt
    run_block 2
    records cache/storeproof/builds
    json_holds 'map(select(.source | endswith("list.c")) | .verdict) == ["proved", "proved"]'
    run_block 3
    says "2 proved"
}

@test "a refutation" {
    follow_guide docs/builds.md
    jq --exit-status '.file == "reset.c" and .line == 3' results/findings/*/finding.json
    run bash <(guide_block docs/builds.md sh 4)
    grep -q 'store volatile' reduced.ll
}

@test "Rust" {
    needs_program rustc
    echo '#[no_mangle] pub fn twice(a: &[u64; 9], b: &mut [u64; 9]) { let c = *a; *b = c; }' >lib.rs
    run_block 5
    says "proved   twice  memcpyopt"
}

@test "lit tests" {
    mkdir -p test/Transforms/DSE
    write_lit_test '; RUN: opt -passes=dse -S < %s | FileCheck %s' >test/Transforms/DSE/simple.ll
    run_block 6
    says "1 proved"
}
