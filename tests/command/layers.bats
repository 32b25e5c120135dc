#!/usr/bin/env bats
# mk/check-layers, on a tree of one include.
# Runs once: it does not use the command.

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    local root=$BATS_TEST_DIRNAME/../..
    mkdir -p mk docs core verify bridge results fuzz checks library cli examples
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
verify/models/a.c "verify/concrete/concrete.h"
bridge/llvm/watch/plugin/a.cpp <llvm/IR/Module.h>
verify/search/a.c "verify/kernel/kernel.h"
verify/proof.h "verify/search/search.h"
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
verify/search/a.c "core/analysis/alias.h"
verify/models/a.c "verify/search/search.h"
verify/kernel/a.c "verify/search/search.h"
verify/semantics/a.c "verify/kernel/kernel.h"
verify/models/a.c <z3.h>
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

@test "the table cannot open untrusted code to the kernel" {
    sed -i '/^| .verify\/kernel/s/ |$/, verify\/concrete |/' docs/architecture.md
    check_with verify/kernel/a.c '"verify/concrete/concrete.h"'
    [[ $status == 1 && $output == 'trusted code includes only trusted code:'* ]]
}

@test "nothing goes round sp_check to the search or the kernel" {
    check_with cli/a.c '"verify/kernel/kernel.h"'
    [[ $status == 1 && $output == 'only the search reaches the kernel:'* ]]
    check_with fuzz/campaign/a.c '"verify/search/search.h"'
    [[ $status == 1 && $output == 'only sp_check reaches the search:'* ]]
}

@test "untrusted code may read a state and a proof, and not make one" {
    mkdir verify/{search,models}
    while read -r expected file line; do
        printf '#include "core/ir/ir.h"\n%s\n' "$line" >"$file"
        run mk/check-layers
        rm "$file"
        [[ $status == "$expected" && ($status == 0 || $output == 'only the kernel '*) ]] ||
            { echo "$line: $output" && false; }
    done <<'END'
0 verify/search/a.c if (at->status == CLOSED || at->status != JUSTIFIED || at->next.count == 0)
0 verify/search/a.c proof->proved = sp_k_proved(&k);
1 verify/search/a.c at->status = CLOSED;
1 verify/search/a.c *at = (state){.status = JUSTIFIED};
1 verify/search/a.c at->next.count--;
1 verify/search/a.c at->next.at[0] = other;
1 verify/search/a.c SP_PUSH(arena, at->next, other);
1 verify/search/a.c proof->proved = true;
1 verify/search/a.c proof->proved = sp_k_proved(&k) || is_easy;
1 verify/models/a.c result.verdict = SP_PROVED;
END
}

@test "only its own folder may ask which compiler a target is" {
    mkdir bridge/go
    while read -r expected file line; do
        printf '#include "core/ir/ir.h"\n%s\n' "$line" >"$file"
        run mk/check-layers
        rm "$file"
        [[ $status == "$expected" && ($status == 0 || $output == 'only its own folder '*) ]] ||
            { echo "$line: $output" && false; }
    done <<'END'
0 bridge/go/a.c if (target->compiler == &sp_go_compiler)
1 checks/a.c if (target->compiler == &sp_go_compiler)
1 cli/a.c if (sp_starts_with(spec->text, "llvm:"))
END
}
