#!/usr/bin/env bats
# `make install`, `uninstall` and `dist`.
# Runs once: it installs the plain build.

load ../support/common
load ../support/installed

@test "a staged installation names only its prefix, works once moved, and uninstalls whole" {
    mkdir -p 'a stage/opt/x/bin' && touch 'a stage/opt/x/bin/other'
    run -0 make_in_tree install DESTDIR="$PWD/a stage" PREFIX=/opt/x
    cp -a 'a stage/opt/x' moved
    grep -qx prefix=/opt/x moved/lib/pkgconfig/storeproof.pc
    [[ -s moved/share/man/man1/storeproof.1 && -s moved/lib/libstoreproof.so ]]
    run -0 moved/bin/storeproof check --target core moved/share/doc/storeproof/seeds/overwritten.ssa
    [[ -s moved/share/doc/storeproof/seeds/machine/push.mach ]]
    run -2 moved/bin/storeproof fuzz --target core --engine afl --runs 1 --out c
    says 'moved/lib/storeproof/afl/fuzz_proofs: error: it is missing: install clang and AFL++'
    run -0 make_in_tree uninstall DESTDIR="$PWD/a stage" PREFIX=/opt/x
    run -0 find 'a stage' ! -type d
    [[ $output == 'a stage/opt/x/bin/other' ]]
}

@test "an installed command finds its engines" {
    [[ -d $ROOT/build/planted/libfuzzer ]] || skip "libfuzzer is not installed"
    mkdir -p prefix/bin prefix/lib/storeproof
    cp "$STOREPROOF" prefix/bin && cp -r "$ROOT/build/planted/libfuzzer" prefix/lib/storeproof
    run -0 --separate-stderr prefix/bin/storeproof fuzz --json --target core --engine libfuzzer \
        --prove 0 --runs 50 -j1 --out c
    json_holds '.[0].tested > 0'
    jq -e '.sittings[0].history[-1][3] > 1' c/campaign.json
}

@test "the archive holds the sources, and packs itself again to the same bytes" {
    run -0 make_in_tree dist BUILD="$PWD/first"
    tar xf first/storeproof-*.tar.gz
    cd storeproof-*
    [[ -x mk/install-packages && -f cli/main.c && ! -e build && ! -e .git ]]
    run -0 make dist
    cmp build/*.tar.gz ../first/*.tar.gz
}
