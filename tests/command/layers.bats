#!/usr/bin/env bats
# mk/check-layers, on a tree of one include.
# Runs once: it does not use the command.

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    local root=$BATS_TEST_DIRNAME/../..
    mkdir -p mk docs core verify fuzz bridge library cli examples
    cp "$root"/mk/{check-layers,layers.awk} mk
    cp "$root/docs/architecture.md" docs
}

# check_with FILE HEADER
check_with() {
    mkdir -p "$(dirname "$1")"
    echo "#include $2" >"$1"
    run mk/check-layers
    rm "$1"
}

@test "an include that the table allows passes, directly or through other rows" {
    while read -r file header; do
        check_with "$file" "$header"
        [[ $status == 0 && -z $output ]] || { echo "$file: $output" && false; }
    done <<'END'
core/text/a.c "core/base/arena.h"
core/passes/stores/a.c "core/analysis/alias.h"
verify/exact/a.c "verify/check.h"
bridge/clang/a.cpp <llvm/IR/Module.h>
cli/report/a.c <jansson.h>
END
}

@test "any other include is refused, with its place" {
    while read -r file header; do
        check_with "$file" "$header"
        [[ $status == 1 && $output == "$file:1: "* ]] || { echo "$file: $output" && false; }
    done <<'END'
core/base/a.c "core/ir/ir.h"
core/new/a.c <stdio.h>
verify/paired/a.c "core/analysis/alias.h"
verify/exact/a.c "verify/paired/paired.h"
verify/exact/a.c <z3.h>
bridge/llvm/a.c <llvm-c/Core.h>
fuzz/generate/a.c <jansson.h>
cli/a.c "tests/support/programs.h"
examples/a.c "core/ir/ir.h"
END
}

@test "the table cannot open the passes' analyses to the checker" {
    sed -i '/^| .verify\/symbolic/s/ |$/, core\/analysis |/' docs/architecture.md
    check_with verify/symbolic/a.c '"core/analysis/alias.h"'
    [[ $status == 1 && $output == 'the checker shares nothing with the passes:'* ]]
}
