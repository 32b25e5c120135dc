// Holds access-summary to traces. Each access must lie where a summary of its op says, with the
// subscripts evaluated for the turns that the loops are in. When a run returns, the domain of each
// must-write is enumerated, and each of its points must have been written.
#include "core/analysis/summary.h"
#include "core/ir/accesses.h"
#include "fuzz/audit/audit.h"
#include "verify/concrete/machine.h"
#include "verify/concrete/watch.h"

enum { MOST_POINTS = 1 << 16 };

typedef struct point {
    const sp_access_summary *write;
    uint64_t turns[SP_DEEPEST_NEST];
} point;

typedef struct auditor {
    const sp_func *func;
    sp_summariser summariser;
    sp_access_summaries *of; // by value id
    // Of one run:
    sp_arena arena;
    const sp_machine *machine;
    uint64_t *turns; // by loop index
    sp_map written;  // points
    const sp_value *last, *wrong;
    const char *why;
    uint64_t seen, accesses, must_writes; // `seen` counts those of `last`
    uint32_t points;
    bool unknown; // a symbol was not known, since this was last cleared
} auditor;

static uint64_t term_value(auditor *a, const sp_monomial *term) {
    uint64_t product = term->factor * (term->loop ? a->turns[term->loop->index] : 1);
    for (const sp_symbol *s = term->symbols; s < term->symbols + term->symbol_count; s++) {
        uint64_t bits;
        a->unknown |= !sp_watched_bits(a->machine, s->value, &bits);
        product *= s->extension == SP_SIGN_EXTENDED
                       ? (uint64_t)sp_sign_extend(bits, s->value->type->bits)
                       : bits;
    }
    return product;
}

static uint64_t sum_value(auditor *a, const sp_affine *sum, uint32_t bits) {
    uint64_t total = 0;
    for (uint32_t i = 0; i < sum->count; i++)
        total += term_value(a, &sum->terms[i]);
    return total & (uint64_t)sp_low_bits(bits);
}

static bool turn_runs(auditor *a, const sp_turns *turns) {
    return !turns->counted || (turns->at_least_once && !a->turns[turns->loop->index]) ||
           sp_predicate_holds(turns->holds, sum_value(a, &turns->value, turns->bits),
                              sum_value(a, &turns->limit, turns->bits), turns->bits);
}

static bool is_placed(auditor *a, const sp_access_summary *summary,
                      const sp_watched_access *access) {
    uint32_t bits = summary->base->type->bits;
    uint64_t base, index = 0;
    a->unknown |= !sp_watched_bits(a->machine, summary->base, &base);
    for (uint32_t d = 0; d < summary->at.count; d++)
        index = index * term_value(a, &summary->at.extents[d]) +
                sum_value(a, &summary->at.subscripts[d], 64);
    uint64_t distance =
        (access->address - base - index * summary->at.unit) & (uint64_t)sp_low_bits(bits);
    uint64_t size = summary->sized ? sum_value(a, &summary->size, bits) : access->size;
    bool is_masked = access->op->op == SP_OP_MASKED_LOAD || access->op->op == SP_OP_MASKED_STORE;
    return is_masked ? distance < size && access->size <= size - distance
                     : !distance && access->size == size;
}

static bool covers(auditor *a, const sp_access_summary *summary, const sp_watched_access *access) {
    if ((summary->kind != SP_ACCESS_READ) != access->writes)
        return false;
    const sp_object *object = summary->base ? sp_watched_object(a->machine, summary->base) : NULL;
    if (object && object != access->object)
        return false;
    a->unknown = false;
    bool holds = !summary->base || !summary->at.count || is_placed(a, summary, access);
    for (uint32_t i = 0; i < summary->depth; i++)
        holds &= turn_runs(a, &summary->domain[i]);
    return holds || a->unknown;
}

static void **slot_of(auditor *a, const sp_access_summary *write) {
    point key = {.write = write};
    for (uint32_t i = 0; i < write->depth; i++)
        key.turns[i] = a->turns[write->domain[i].loop->index];
    return sp_map_slot(&a->arena, &a->written, &key, sizeof key);
}

static void blame(auditor *a, const sp_value *op, const char *why) {
    a->why = a->wrong ? a->why : why;
    a->wrong = a->wrong ? a->wrong : op;
}

// What follows an ordered op's own accesses is the work of a device or of other threads.
static void on_access(void *context, sp_machine *machine, const sp_watched_access *access) {
    auditor *a = context;
    sp_extent extents[SP_MOST_EXTENTS];
    a->machine = machine;
    a->seen = a->last == access->op ? a->seen + 1 : 1;
    a->last = access->op;
    if (sp_is_ordered(access->op) && a->seen > sp_extents_of(access->op, extents))
        return;
    const sp_access_summaries *all = &a->of[access->op->id];
    a->accesses++;
    for (const sp_access_summary *each = all->at; each && each < all->at + all->count; each++) {
        if (!covers(a, each, access))
            continue;
        if (each->kind == SP_ACCESS_MUST_WRITE)
            *slot_of(a, each) = a;
        return;
    }
    blame(a, access->op, "touches bytes outside its summary");
}

static void on_edge(void *context, sp_machine *machine, const sp_block *block, uint32_t succ) {
    auditor *a = context;
    const sp_loops *loops = &a->summariser.loops;
    const sp_loop *loop = loops->of[block->succs.at[succ]->id];
    (void)machine;
    a->last = NULL;
    if (loop && loop->head == block->succs.at[succ])
        a->turns[loop->index] = sp_loop_holds(loops, loop, block) ? a->turns[loop->index] + 1 : 0;
}

static void expect_writes(auditor *a, const sp_access_summary *write, uint32_t depth) {
    if (depth == write->depth) {
        if (!sum_value(a, &write->size, write->base->type->bits) || a->unknown)
            return;
        a->must_writes++;
        if (!*slot_of(a, write))
            blame(a, write->op, "is reported as a must-write, and did not happen");
        return;
    }
    uint64_t *turn = &a->turns[write->domain[depth].loop->index];
    for (*turn = 0; turn_runs(a, &write->domain[depth]) && !a->unknown && !a->wrong &&
                    a->points++ < MOST_POINTS;
         ++*turn)
        expect_writes(a, write, depth + 1);
}

static void on_return(void *context, sp_machine *machine) {
    auditor *a = context;
    a->machine = machine;
    for (uint32_t id = 0; id < a->func->value_limit; id++) {
        for (uint32_t i = 0; i < a->of[id].count; i++) {
            a->unknown = false;
            if (a->of[id].at[i].kind == SP_ACCESS_MUST_WRITE)
                expect_writes(a, &a->of[id].at[i], 0);
        }
    }
}

bool sp_audit_summary(sp_audit *audit, const sp_func *func, sp_error *error) {
    sp_arena arena = {0};
    auditor fresh = {.func = func,
                     .summariser = sp_summariser_of(&arena, func),
                     .of = SP_NEW_ARRAY(&arena, sp_access_summaries, func->value_limit)};
    const sp_loops *loops = &fresh.summariser.loops;
    fresh.turns = SP_NEW_ARRAY(&arena, uint64_t, loops->all.count);
    for (uint32_t rank = 0; rank < loops->cfg.count; rank++)
        SP_EACH_VALUE(op, loops->cfg.order[rank])
            fresh.of[op->id] = sp_summarise(&arena, &fresh.summariser, op);
    bool holds = true;
    for (uint32_t seed = 0; holds && seed < audit->tries; seed++) {
        auditor a = fresh;
        sp_watcher watcher = {on_access, on_edge, on_return, &a};
        if (sp_run_watched(audit->runner, func, seed, &watcher) < SP_RUN_UNDEFINED) {
            audit->runs++;
            audit->accesses += a.accesses;
            audit->must_writes += a.must_writes;
            holds = !a.wrong || sp_fail(error, a.wrong->position.file, a.wrong->position.line,
                                        "after pass access-summary: @%s: a %s %s", func->name,
                                        sp_ops[a.wrong->op].name, a.why);
        }
        sp_arena_free(&a.arena);
    }
    sp_arena_free(&arena);
    return holds;
}
