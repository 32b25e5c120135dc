// Tries one tactic after another, each with a new kernel.
#include "verify/search/search.h"

#include <stdio.h>
#include <string.h>

#include "core/base/clock.h"
#include "verify/search/local_search.h"
#include "verify/search/scripts.h"
#include "verify/search/walk.h"

enum { STEPS_FOR_EACH_OP = 60, FEWEST_STEPS = 20000, MOST_UNPAIRED = 8, MOST_PIECES = 16 };

enum { QUICK_TACTICS = 2 };

static const tactic tactics[] = {
    {BY_SMALL_QUERY, .guessed = BY_FOLDING, .blunt = true, .name = "blunt"},
    {BY_SMALL_QUERY, .guessed = BY_FOLDING, .name = "plain"},
    {BY_SMALL_QUERY, .guessed = BY_FOLDING, .by_address = true, .name = "by address"},
    {BY_SMALL_QUERY, .guessed = BY_FOLDING, .in_step = true, .name = "in step"},
    {BY_ANY_QUERY, BY_SMALL_QUERY, .facts = true, .strided = true, .name = "strided"},
    {BY_SMALL_QUERY, .guessed = BY_SMALL_QUERY, .facts = true, .name = "with facts"},
    {BY_ANY_QUERY, BY_SMALL_QUERY, .parted = true, .name = "parted"},
    {BY_ANY_QUERY, BY_ANY_QUERY, .facts = true, .name = "with any query"},
    {BY_ANY_QUERY, BY_SMALL_QUERY, .facts = true, .peeled = true, .name = "peeled"},
    {BY_ANY_QUERY, BY_SMALL_QUERY, .unrolled = true, .name = "unrolled"},
};

static void explain(const search *s, sp_proof *proof) {
    const sp_value *op = s->where;
    if (s->out_of_time || s->gave_up || !s->why) {
        snprintf(proof->reason, sizeof proof->reason, "%s",
                 s->out_of_time ? "time ran out" : "there are too many paths");
        return;
    }
    char at[120] = "";
    if (op && op->block) {
        const char *callee = op->op == SP_OP_CALL && op->args[0]->op == SP_OP_GLOBAL
                                 ? op->args[0]->global->name
                                 : NULL;
        const char *file = op->position.file ? op->position.file : "", *slash = strrchr(file, '/');
        int length = snprintf(at, sizeof at, "%s's %s%s%.40s",
                              op->block->func == s->guide->shapes[SRC].func ? "before" : "after",
                              sp_ops[op->op].name, callee ? " @" : "", callee ? callee : "");
        snprintf(at + length, sizeof at - (size_t)length,
                 op->position.line ? " at %.40s:%u: " : ": ", slash ? slash + 1 : file,
                 op->position.line);
    }
    snprintf(proof->reason, sizeof proof->reason, "%s%.130s", at, s->why);
}

// Returns the local whose pairing stood in the way, or NULL.
static const sp_value *attempt(sp_solver *solver, guide *g, tactic how,
                               const sp_proof_options *options, bool loses_padding,
                               sp_proof *proof) {
    transcript log = {0};
    sp_local_search models = {0};
    if (g->reshaped && !how.guessed)
        how.guessed = BY_LOCAL_QUERY;
    if (options->no_solver)
        how.needed = how.guessed = BY_FOLDING;
    kernel k = {.solver = solver,
                .settings = {.deadline = options->no_solver ? 0 : options->deadline,
                             .no_cache = options->no_cache,
                             .satisfy = sp_s_satisfy,
                             .context = &models},
                .by_address = how.by_address,
                .c = {.granted = options->granted, .loses_padding = loses_padding},
                .most_pieces = how.guessed || g->reshaped ? 0 : MOST_PIECES,
                .terms.lists_folds = options->scripts,
                .transcript = options->scripts ? &log : NULL};
    search s = {.k = &k,
                .guide = g,
                .arena = &k.terms.arena,
                .tactic = how,
                .options = options,
                .dice = options->mischief,
                .most_steps =
                    FEWEST_STEPS + (uint64_t)STEPS_FOR_EACH_OP *
                                       (g->shapes[SRC].ops.count + g->shapes[TGT].ops.count)};
    state *first = sp_k_begin(&k, g->shapes[SRC].func, g->shapes[TGT].func, &g->names);
    s.start = (age){k.terms.count, k.records};
    if (first) {
        sp_s_find_dead_locals(&s);
        (how.strided ? sp_s_stride_through : sp_s_walk)(&s, first);
    } else {
        sp_s_fail(&s);
    }
    proof->proved = sp_k_proved(&k);
    proof->meets_padding = k.c.tgt_has_padding;
    proof->tactic = how.name;
    proof->may_try_harder = !proof->proved && first && !s.out_of_time;
    if (proof->proved)
        proof->reason[0] = 0;
    else if (!proof->reason[0] || (!s.out_of_time && !s.gave_up && !how.facts))
        explain(&s, proof);
    if (options->scripts)
        sp_s_write_scripts(&k, options->scripts, proof);
    const sp_value *op = proof->proved ? NULL : s.where;
    sp_k_free(&k);
    sp_arena_free(&models.arena);
    return op && (op->op == SP_OP_LIFE_START || op->op == SP_OP_LIFE_END) ? op->args[0] : NULL;
}

static bool is_worth_trying(guide *g, tactic how) {
    enum { MOST_UNJOINED = 600, FEWEST_BLUNT = 200 };
    bool has_loop = g->shapes[SRC].cfg.has_cycle || g->shapes[TGT].cfg.has_cycle;
    bool has_branch = g->shapes[SRC].cfg.count > 1 || g->shapes[TGT].cfg.count > 1;
    // Each wrong guess runs a loop again, with all the loops in it.
    if (how.blunt)
        return g->keeps_reads && g->shapes[SRC].ops.count >= FEWEST_BLUNT;
    if (how.by_address)
        return g->shapes[SRC].ops.count < FEWEST_BLUNT;
    if (how.in_step)
        return g->has_strides;
    if (how.strided)
        return g->shapes[SRC].ops.count + g->shapes[TGT].ops.count < MOST_UNJOINED &&
               sp_s_loops_differ(g);
    return (has_loop || !(how.peeled || how.unrolled)) && (has_branch || !how.parted) &&
           (!how.unrolled || g->shapes[SRC].ops.count < MOST_UNJOINED);
}

sp_proof sp_try_tactics(sp_solver *solver, const sp_func *src, const sp_func *tgt,
                        const sp_proof_options *options, bool loses_padding) {
    guide g = {0};
    sp_proof proof = {.may_try_harder = true};
    sp_s_survey(&g, src, tgt);
    size_t end = options->thorough ? SP_COUNT_OF(tactics) : QUICK_TACTICS;
    size_t first = options->unrolled ? end - 1 : options->thorough ? QUICK_TACTICS : 0;
    for (size_t i = first, unpaired = 0; i < end && proof.may_try_harder;) {
        const sp_value *local =
            is_worth_trying(&g, tactics[i])
                ? attempt(solver, &g, tactics[i], options, loses_padding, &proof)
                : NULL;

        if (local && unpaired++ < MOST_UNPAIRED && sp_s_unpair(&g, local))
            proof.may_try_harder = true;
        else
            i++;
    }
    sp_arena_free(&g.arena);
    return proof;
}
