#include "bridge/gcc/target/gaps.h"

// A link with -flto is watched as a compilation is.
bool sp_gcc_find_gaps(sp_asked *asked, const sp_clang_arguments *arguments,
                      const sp_pass_runs *runs, sp_error *error) {
    if (!arguments->compiles || !arguments->optimizes)
        return true;
    if (runs->pipelines < arguments->sources.count) {
        sp_add_gap(asked, "GCC does not show all that its passes do");
        return true;
    }
    if (arguments->has_lto && !arguments->links)
        sp_add_gap(
            asked,
            "the passes that -flto leaves to the linker, unless storeproof links with -flto too");
    sp_words unseen = sp_unseen_passes(asked, runs);
    for (uint32_t i = 0; runs->functions.count && i < unseen.count; i++)
        sp_add_gap(asked, "`%s` was not seen in GCC's pipeline", unseen.at[i]);
    return sp_find_missing_function(asked, runs, error);
}
