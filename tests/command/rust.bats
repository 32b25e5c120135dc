#!/usr/bin/env bats
# `storeproof rustc` and `storeproof cargo`.
# Runs once: it is mostly rustc's time.
# shellcheck disable=SC2154 # bats's `run` sets $stderr

load ../support/common

setup() {
    needs_llvm
    [[ $(rustc -vV 2>/dev/null) == *'LLVM version: 22.'* ]] || skip "no rustc with LLVM 22 is installed"
    cd "$BATS_TEST_TMPDIR" || return
    unset MAKELEVEL MAKEFLAGS RUSTC_WRAPPER
    export XDG_CACHE_HOME=$PWD/cache CARGO_NET_OFFLINE=true
    mkdir src
    printf '[package]\nname = "window"\nversion = "0.1.0"\nedition = "2021"\n' >Cargo.toml
}

# The memmove reads a byte that the memset has not cleared, and LLVM 22 drops it unless FROM is 0.
write_main() {
    cat >src/main.rs <<END
#[inline(never)]
#[no_mangle]
pub fn slide(bytes: &mut [u8; 40]) {
    bytes[..32].fill(0);
    bytes.copy_within($1..$1 + 32, 0);
}
fn main() {
    let mut bytes = [9u8; 40];
    slide(std::hint::black_box(&mut bytes));
    println!("{}", bytes[31]);
}
END
}

@test "cargo fails at the line of a miscompilation, even where a plain build is up to date" {
    write_main 1
    cargo build --release
    for _ in 1 2; do
        run -1 storeproof --out results cargo build --release
        says 'src/main.rs:5: error: memcpyopt miscompiles slide [storeproof]'
    done
    run -1 storeproof run --replay results/findings/*
    run -0 storeproof --keep-going cargo build --release
    says 'miscompiles slide'
}

@test "cargo builds its own program, runs it, and keeps the records" {
    write_main 0
    cargo build --release
    mv target/release/window stock
    run --separate-stderr -0 storeproof --out results cargo run --quiet --release
    [[ $output == 0 ]]
    cmp stock target/release/window
    run -0 jq --compact-output 'select(.verdict)' results/records/*.jsonl
    json_holds 'any(.function == "slide" and .verdict == "proved" and .source == "src/main.rs")'
}

@test "a debug build asks for nothing, and cargo's own failure is status 2" {
    write_main 1
    run --separate-stderr -0 storeproof cargo build --quiet
    [[ -z $stderr ]]
    run -2 storeproof --passes dsee cargo build --release
    says 'is no function or loop pass'
    echo 'fn main() { missing() }' >src/main.rs
    run -2 storeproof cargo build --release
    says 'cannot find function'
    [[ $output != *'not checked'* ]]
}

@test "rustc alone leaves no output of a miscompilation, and takes its arguments from a file too" {
    write_main 1
    printf '%s\r\n' --codegen opt_level=2 >arguments
    run -1 storeproof rustc @arguments src/main.rs -o program
    [[ ! -e program ]]
    run --separate-stderr -0 storeproof rustc -O - --print=file-names </dev/null
    [[ -z $stderr ]]
}

@test "a rustc with another LLVM compiles, and says that it is not checked" {
    write_main 1
    printf '#!/bin/sh\nrustc "$@" | sed "s/version: 22/version: 21/"\n' >older
    chmod +x older
    run --separate-stderr -0 storeproof --rustc ./older rustc -O src/main.rs -o program
    warns_once 'this rustc has LLVM 21.'
    [[ -x program ]]
}
