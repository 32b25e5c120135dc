// A greedy search. It first removes runs of ops, from half the function down to two, and then tries
// every step on every value until none is left that keeps the fault.
//
// A sweep numbers its candidates. It makes a batch of them from the best function so far, and goes
// on after the first that the oracle accepts.
#include "fuzz/reduce/reduce.h"

#include <stdio.h>

#include "core/base/clock.h"
#include "core/ir/validate.h"
#include "fuzz/reduce/steps.h"

enum { NAME_SIZE = 32 };

typedef struct reducer {
    const sp_oracle *oracle;
    sp_func *best;
    bool keep_unused;
    sp_func *draft;    // an unchanged clone of `best`, or NULL
    sp_value **values; // the draft's, by id
    char names[SP_MAX_CANDIDATES][NAME_SIZE];
} reducer;

// Candidate n tries a step on the nth value from the end, or removes the nth run from the end.
typedef struct sweep {
    const sp_step *step;
    const uint32_t *ids;
    uint32_t id_count;
    uint32_t run; // without a step: how many ops go at once
} sweep;

static bool out_of_time(const reducer *r) {
    return r->oracle->deadline && sp_now() > r->oracle->deadline;
}

static void drop_draft(reducer *r) {
    sp_func_free(r->draft);
    r->draft = NULL;
}

static sp_value *draft_value(reducer *r, uint32_t id) {
    if (!r->draft) {
        sp_func *draft = r->draft = sp_func_clone(r->best);
        r->values = SP_NEW_ARRAY(&draft->arena, sp_value *, draft->value_limit);
        for (uint32_t i = 0; i < draft->params.count; i++)
            r->values[draft->params.at[i]->id] = draft->params.at[i];
        SP_EACH_BLOCK(block, draft)
            SP_EACH_VALUE(value, block)
                r->values[value->id] = value;
    }
    return r->values[id];
}

static uint32_t sweep_length(const sweep *s) {
    return s->step ? s->id_count * s->step->variants : (s->id_count + s->run - 1) / s->run;
}

static bool edit_draft(reducer *r, const sweep *s, uint32_t number) {
    if (s->step) {
        sp_value *value = draft_value(r, s->ids[s->id_count - 1 - number / s->step->variants]);
        return value && s->step->apply(r->draft, value, number % s->step->variants);
    }
    bool edited = false;
    for (uint32_t i = number * s->run; i < (number + 1) * s->run && i < s->id_count; i++) {
        sp_value *value = draft_value(r, s->ids[s->id_count - 1 - i]);
        edited |= value && sp_step_remove(r->draft, value, 0);
    }
    return edited;
}

// NULL where the edit does not apply, or its result is invalid.
static sp_func *make_candidate(reducer *r, const sweep *s, uint32_t number) {
    if (!edit_draft(r, s, number))
        return NULL;
    sp_func *candidate = r->draft;
    r->draft = NULL;
    sp_tidy(candidate, r->keep_unused);
    sp_error error;
    if (sp_validate(candidate, &error))
        return candidate;
    sp_func_free(candidate);
    return NULL;
}

// Frees the candidates, but for the first with the fault, which becomes the best.
static uint32_t adopt_first_failing(reducer *r, sp_func **candidates, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        candidates[i]->name = r->names[i];
    uint32_t first =
        r->oracle->first_failing(r->oracle->context, (const sp_func *const *)candidates, count);
    if (first < count) {
        drop_draft(r);
        sp_func_free(r->best);
        r->best = candidates[first];
    }
    for (uint32_t i = 0; i < count; i++)
        if (i != first)
            sp_func_free(candidates[i]);
    return first;
}

static bool run_sweep(reducer *r, const sweep *s) {
    bool improved = false;
    for (uint32_t next = 0; next < sweep_length(s) && !out_of_time(r);) {
        sp_func *candidates[SP_MAX_CANDIDATES];
        uint32_t numbers[SP_MAX_CANDIDATES], count = 0;
        for (; next < sweep_length(s) && count < r->oracle->batch; next++) {
            candidates[count] = make_candidate(r, s, next);
            numbers[count] = next;
            count += candidates[count] != NULL;
        }
        uint32_t first = count ? adopt_first_failing(r, candidates, count) : 0;
        if (first < count) {
            next = numbers[first] + 1;
            improved = true;
        }
    }
    return improved;
}

// Ops that a `caught` or a phi depends on by position would spoil every run that holds one.
static bool can_go_in_a_run(const sp_value *value) {
    return value->mem && value->next && value->next->op != SP_OP_CAUGHT &&
           value->op != SP_OP_LANDING;
}

static sweep sweep_over(sp_arena *arena, const sp_func *func, const sp_step *step) {
    SP_VEC(uint32_t) ids = {0};
    for (uint32_t i = 0; step && i < func->params.count; i++)
        SP_PUSH(arena, ids, func->params.at[i]->id);
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(value, block)
            if (step ? value->type->kind != SP_TYPE_MEMORY : can_go_in_a_run(value))
                SP_PUSH(arena, ids, value->id);
    return (sweep){.step = step, .ids = ids.at, .id_count = ids.count};
}

static void remove_runs(reducer *r) {
    for (uint32_t run = UINT32_MAX; run > 1;) {
        sp_arena arena = {0};
        sweep s = sweep_over(&arena, r->best, NULL);
        run = s.run = (run < s.id_count ? run : s.id_count) / 2;
        if (run)
            run_sweep(r, &s);
        sp_arena_free(&arena);
    }
}

static bool try_steps(reducer *r, const sp_step *steps) {
    bool improved = false;
    for (; steps->apply; steps++) {
        sp_arena arena = {0};
        sweep s = sweep_over(&arena, r->best, steps);
        improved |= run_sweep(r, &s);
        sp_arena_free(&arena);
    }
    return improved;
}

// A fault can depend on a value that nothing uses, such as a comparison that captures a pointer.
static bool tidying_keeps_fault(reducer *r) {
    sp_func *tidy = sp_func_clone(r->best);
    sp_tidy(tidy, false);
    return adopt_first_failing(r, &tidy, 1) == 0;
}

sp_func *sp_reduce(const sp_func *func, const sp_oracle *oracle) {
    reducer r = {.oracle = oracle, .best = sp_func_clone(func)};
    for (int i = 0; i < SP_MAX_CANDIDATES; i++)
        snprintf(r.names[i], NAME_SIZE, "candidate%d", i);
    r.keep_unused = !tidying_keeps_fault(&r);
    remove_runs(&r);
    try_steps(&r, sp_structure_steps);
    try_steps(&r, sp_detail_steps);
    while (try_steps(&r, sp_structure_steps) && !out_of_time(&r))
        try_steps(&r, sp_detail_steps);
    drop_draft(&r);
    r.best->name = func->name;
    return r.best;
}
