// A greedy search. It first removes runs of ops, from half the function down to one, and then tries
// every step on every value until none is left that keeps the fault.
//
// Where asking is dear, a batch of edits is screened, each alone. Those that pass are then piled on
// one another, and the highest pile that keeps the fault is taken: two questions for many edits.
#include "fuzz/reduce/reduce.h"

#include <stdio.h>

#include "core/base/clock.h"
#include "core/ir/validate.h"
#include "fuzz/reduce/steps.h"

enum { NAME_SIZE = 32, MAX_PILES = 3 };

typedef struct reducer {
    const sp_oracle *oracle;
    sp_func *best;
    uint32_t keep; // what tidying must leave
    char names[SP_MAX_CANDIDATES][NAME_SIZE];
} reducer;

// A step on one value, or on each of a run. Ids outlast edits, so it applies to later versions too.
typedef struct edit {
    const sp_step *step;
    uint32_t variant, id_count;
    const uint32_t *ids;
} edit;

typedef SP_VEC(edit) edits;
typedef SP_VEC(uint32_t) ids;

// A clone to try edits on. Most do not apply, so it is kept until one does.
typedef struct draft {
    sp_func *func;
    sp_value **values; // by id
} draft;

static bool out_of_time(const reducer *r) {
    return r->oracle->deadline > 0 && sp_now() > r->oracle->deadline;
}

static draft draft_of(const sp_func *func) {
    draft d = {.func = sp_func_clone(func)};
    d.values = SP_NEW_ARRAY(&d.func->arena, sp_value *, func->value_limit);
    for (uint32_t i = 0; i < func->params.count; i++)
        d.values[func->params.at[i]->id] = d.func->params.at[i];
    SP_EACH_BLOCK(block, d.func)
        SP_EACH_VALUE(value, block)
            d.values[value->id] = value;
    return d;
}

// `d` is empty or a draft of `base`. NULL where the edit does not apply, or its result is invalid.
static sp_func *edited(const reducer *r, draft *d, const sp_func *base, const edit *e) {
    if (!d->func)
        *d = draft_of(base);
    bool applied = false;
    for (uint32_t i = 0; i < e->id_count; i++)
        applied |=
            d->values[e->ids[i]] && e->step->apply(d->func, d->values[e->ids[i]], e->variant);
    if (!applied)
        return NULL;
    sp_func *candidate = d->func;
    d->func = NULL;
    sp_tidy(candidate, r->keep);
    sp_error error;
    if (sp_validate(candidate, &error))
        return candidate;
    sp_func_free(candidate);
    return NULL;
}

static const sp_func *const *named(reducer *r, sp_func **candidates, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        candidates[i]->name = r->names[i];
    return (const sp_func *const *)candidates;
}

// Frees the candidates, but for the first with the fault, which becomes the best.
static uint32_t adopt_first_failing(reducer *r, sp_func **candidates, uint32_t count) {
    uint32_t first =
        r->oracle->first_failing(r->oracle->context, named(r, candidates, count), count);
    if (first < count) {
        sp_func_free(r->best);
        r->best = candidates[first];
    }
    for (uint32_t i = 0; i < count; i++)
        if (i != first)
            sp_func_free(candidates[i]);
    return first;
}

static bool try_singly(reducer *r, edits list) {
    bool improved = false;
    draft d = {0};
    for (uint32_t i = 0; i < list.count && !out_of_time(r); i++) {
        sp_func *candidate = edited(r, &d, r->best, &list.at[i]);
        improved |= candidate && adopt_first_failing(r, &candidate, 1) == 0;
    }
    sp_func_free(d.func);
    return improved;
}

// An edit that spoils the pile is dropped, and those after it make the next pile.
static bool try_piled(reducer *r, const edit *const *list, uint32_t count) {
    bool improved = false;
    for (uint32_t start = 0, piles = 0; start < count && (piles < MAX_PILES || !improved);
         piles++) {
        sp_func *slots[SP_MAX_CANDIDATES], **top = slots + SP_MAX_CANDIDATES;
        uint32_t numbers[SP_MAX_CANDIDATES], height = 0;
        draft d = {0};
        for (uint32_t i = start; i < count; i++) {
            sp_func *candidate = edited(r, &d, height ? *top : r->best, list[i]);
            if (!candidate)
                continue;
            *--top = candidate;
            numbers[height++] = i;
        }
        sp_func_free(d.func);
        uint32_t taken = height ? height - adopt_first_failing(r, top, height) : 0;
        improved |= taken > 0;
        start = taken < height && !out_of_time(r) ? numbers[taken] + 1 : count;
    }
    return improved;
}

static bool try_in_batches(reducer *r, edits list) {
    bool improved = false;
    for (uint32_t next = 0; next < list.count && !out_of_time(r);) {
        sp_func *candidates[SP_MAX_CANDIDATES];
        const edit *batch[SP_MAX_CANDIDATES];
        uint32_t count = 0, passed = 0;
        draft d = {0};
        for (; next < list.count && count < SP_MAX_CANDIDATES; next++) {
            batch[count] = &list.at[next];
            candidates[count] = edited(r, &d, r->best, batch[count]);
            count += candidates[count] != NULL;
        }
        sp_func_free(d.func);
        bool marks[SP_MAX_CANDIDATES] = {0};
        if (count)
            r->oracle->screen(r->oracle->context, named(r, candidates, count), count, marks);
        for (uint32_t i = 0; i < count; i++) {
            sp_func_free(candidates[i]);
            if (marks[i])
                batch[passed++] = batch[i];
        }
        improved |= try_piled(r, batch, passed);
    }
    return improved;
}

// An op that a `caught` or an edge depends on by position would spoil every run that holds it.
static bool can_go_in_a_run(const sp_value *value) {
    return value->mem && value->next && value->next->op != SP_OP_CAUGHT &&
           value->op != SP_OP_LANDING;
}

// From the last value to the first, as nothing depends on the last.
static ids ids_of(sp_arena *arena, const sp_func *func, bool for_runs) {
    ids list = {0};
    for (uint32_t b = func->blocks.count; b--;)
        SP_EACH_VALUE_BACKWARDS(value, func->blocks.at[b])
            if (for_runs ? can_go_in_a_run(value) : value->type->kind != SP_TYPE_MEMORY)
                SP_PUSH(arena, list, value->id);
    for (uint32_t i = for_runs ? 0 : func->params.count; i--;)
        SP_PUSH(arena, list, func->params.at[i]->id);
    return list;
}

static const sp_step removal = {sp_step_remove, 1};

static edits runs_of(sp_arena *arena, const sp_func *func) {
    ids ops = ids_of(arena, func, true);
    edits list = {0};
    for (uint32_t run = ops.count / 2; run; run /= 2)
        for (uint32_t at = 0; at < ops.count; at += run)
            SP_PUSH(arena, list,
                    (edit){&removal, 0, ops.count - at < run ? ops.count - at : run, ops.at + at});
    return list;
}

static edits steps_on(sp_arena *arena, const sp_func *func, const sp_step *steps) {
    ids values = ids_of(arena, func, false);
    edits list = {0};
    for (; steps->apply; steps++)
        for (uint32_t i = 0; i < values.count; i++)
            for (uint32_t variant = 0; variant < steps->variants; variant++)
                SP_PUSH(arena, list, (edit){steps, variant, 1, values.at + i});
    return list;
}

// With NULL for the steps, it removes runs.
static bool sweep(reducer *r, const sp_step *steps) {
    sp_arena arena = {0};
    edits list = steps ? steps_on(&arena, r->best, steps) : runs_of(&arena, r->best);
    bool improved = (r->oracle->screen ? try_in_batches : try_singly)(r, list);
    sp_arena_free(&arena);
    return improved;
}

// A fault can depend on a value that nothing uses, such as a comparison that captures a pointer, or
// on where a block ends. So this leaves less than before only where the fault stays.
static void tidy_more(reducer *r) {
    for (uint32_t keep = 0; keep < r->keep; keep++) {
        sp_func *tidy = sp_func_clone(r->best);
        sp_tidy(tidy, keep);
        if (adopt_first_failing(r, &tidy, 1) == 0)
            r->keep = keep;
    }
}

sp_func *sp_reduce(const sp_func *func, const sp_oracle *oracle) {
    reducer r = {.oracle = oracle, .best = sp_func_clone(func), .keep = SP_KEEP_ALL};
    for (int i = 0; i < SP_MAX_CANDIDATES; i++)
        snprintf(r.names[i], NAME_SIZE, "candidate%d", i);
    tidy_more(&r);
    sweep(&r, NULL);
    // It ends once both tables in a row have nothing to give.
    for (uint32_t round = 0, idle = 0; idle < 2 && !out_of_time(&r); round++)
        idle = sweep(&r, round % 2 ? sp_detail_steps : sp_structure_steps) ? 0 : idle + 1;
    tidy_more(&r);
    r.best->name = func->name;
    return r.best;
}

sp_func *sp_without_op(const sp_func *func, uint32_t id) {
    if (id >= func->value_limit)
        return NULL;
    draft d = {0};
    sp_func *rest = edited(&(reducer){.keep = SP_KEEP_ALL}, &d, func, &(edit){&removal, 0, 1, &id});
    sp_func_free(d.func);
    return rest;
}
