#include "bridge/clang/gaps.h"

#include "bridge/clang/bitcode.h"
#include "bridge/llvm/runs/names.h"

// A wrapper or a configuration file may have added `-flto`.
static bool defers_to_linker(const sp_pass_runs *runs, const sp_clang_arguments *arguments) {
    if (arguments->links_bitcode || (arguments->has_lto && arguments->links_objects))
        return true;
    if (!runs->functions.count)
        return false;
    return arguments->has_lto || (!arguments->emits_llvm && arguments->outputs.count &&
                                  sp_holds_bitcode(arguments->outputs.at[0]));
}

bool sp_clang_find_gaps(sp_asked *asked, const sp_clang_arguments *arguments,
                        const sp_clang_result *result, sp_error *error) {
    const sp_pass_runs *runs = &result->runs;
    if (defers_to_linker(runs, arguments))
        sp_add_gap(asked, "the passes that -flto leaves to the linker");
    for (uint32_t i = 0; i < runs->optnone.count; i++) {
        sp_gap gap = {runs->optnone.at[i], "the function is marked optnone, so no pass ran"};
        if (!asked->function || !strcmp(asked->function, gap.function))
            SP_PUSH(asked->arena, asked->gaps, gap);
    }
    if (!runs->functions.count && !(arguments->compiles && arguments->optimizes))
        return true;
    if (result->missed) {
        sp_add_gap(asked, "%s %s", result->program, result->missed);
        return true;
    }
    if (result->narrowed)
        sp_add_gap(asked, "passes other than %s, which %s is slow to show: give --passes memory",
                   result->narrowed, result->program);
    return sp_find_missing_function(asked, runs, error) &&
           (runs->functions.count <= runs->optnone.count ||
            sp_find_idle_passes(asked, runs, "Clang", arguments->loads_plugin, error));
}
