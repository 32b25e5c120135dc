#!/usr/bin/env bats
# Runs the commands of the README and the guides, and follows the manual's links.
# Runs once: the commands have tests of their own.

load ../support/common
load ../support/guides
load ../support/installed

with_examples() {
    needs_llvm
    needs_program clang-22
    export XDG_CACHE_HOME=$PWD
    ln -s "$ROOT/examples" .
}

@test "the README" {
    with_examples
    follow_guide README.md
}

@test "reports" {
    with_examples
    follow_guide docs/reports.md
}

@test "fuzzing in CI" {
    needs_llvm
    follow_guide docs/ci.md
}

@test "reducing a bug" {
    with_examples
    follow_guide docs/reducing.md
    rm -r bug
    follow_guide docs/filing.md
}

@test "the library's example, outside the tree, against an installation" {
    needs_program pkg-config
    make_in_tree install PREFIX="$PWD/prefix"
    cp -r prefix/share/doc/storeproof/examples/dead-stores . && cd dead-stores
    export PKG_CONFIG_PATH=$BATS_TEST_TMPDIR/prefix/lib/pkgconfig
    follow_guide docs/library.md
    run -0 nm -D --defined-only ../prefix/lib/libstoreproof.so
    run -1 grep -vi ' storeproof_' <<<"$output"
}

# As GitHub makes them into anchors.
headings() {
    sed -n 's/^##* //p' "$1" | tr -cd 'A-Za-z0-9 _\n-' | tr 'A-Z ' 'a-z-'
}

@test "each link of the manual leads to a file, and to a heading that it has" {
    cd "$ROOT"
    while IFS=: read -r page link; do
        link=${link#](} && link=${link%)}
        file=${link%%#*}
        file=$(dirname "$page")/${file:-${page##*/}}
        [[ -e $file ]] && { [[ $link != *'#'* ]] || headings "$file" | grep -x -- "${link#*#}" >/dev/null; } ||
            { echo "$page: $link" && false; }
    done < <(grep -oE '\]\([A-Za-z./#][^ ):]*\)' README.md CHANGELOG.md docs/*.md)
}

@test "the JSON reference has every member that check, fuzz and their files give" {
    read -r fault _ < <(STOREPROOF_FAULT=list storeproof-faults)
    export STOREPROOF_FAULT=$fault
    run -1 --separate-stderr storeproof-faults fuzz --target core --first --seed 1 -j1 --out c --json
    echo "$output" >lines
    run -1 --separate-stderr storeproof-faults check c/findings/*/before.ssa --target core --out d --json
    {
        echo "$output"
        storeproof recheck c --json
        storeproof merge e c --json
        storeproof report c --json
    } >>lines
    for member in $(jq -r '(., .sittings[]?, .counterexample // {}) | keys[]' lines c/campaign.json \
        {c,d}/findings/*/finding.json d/records/* | sort -u); do
        grep -qF "\`$member\`" "$ROOT/docs/json.md" || { echo "no $member" && false; }
    done
}
