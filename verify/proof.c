#include "verify/proof.h"

static void add_scripts(sp_scripts *to, const sp_scripts *from, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; i++)
        SP_PUSH(to->arena, to->shown, from->shown.at[i]);
}

static sp_scripts join_scripts(const sp_scripts *a, const sp_scripts *b) {
    sp_scripts both = {a->arena, .goal_count = a->goal_count + b->goal_count};
    add_scripts(&both, a, 0, a->goal_count);
    add_scripts(&both, b, 0, b->goal_count);
    add_scripts(&both, a, a->goal_count, a->shown.count);
    add_scripts(&both, b, b->goal_count, b->shown.count);
    return both;
}

// A copy of tgt's need not keep a struct's padding ('tbaa.struct' Metadata). Nor need src's, then.
sp_proof sp_find_proof(sp_solver *solver, const sp_func *src, const sp_func *tgt,
                       const sp_proof_options *options) {
    sp_proof proof = sp_try_tactics(solver, src, tgt, options, false);
    if (!proof.proved || !proof.meets_padding)
        return proof;
    sp_scripts first = options->scripts ? *options->scripts : (sp_scripts){0};
    proof = sp_try_tactics(solver, src, tgt, options, true);
    if (proof.proved && options->scripts)
        *options->scripts = join_scripts(&first, options->scripts);
    return proof;
}
