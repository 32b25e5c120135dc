// Encodes a pair with a rising bound on its loops, and turns the solver's answers into a result.
#include <stdio.h>

#include "core/base/clock.h"
#include "verify/derived/derived.h"
#include "verify/exact/encoder.h"

enum { LARGEST_BOUND = 32, MOST_REPAIRINGS = 4 };

typedef struct attempt {
    sp_solver *solver;
    sp_runner *runner;
    const sp_func *funcs[2];
    const sp_exact_options *options;
    sp_x_twins twins;
    uint32_t bound;
    bool finished;                        // within the time and the limits on size
    bool goes_on;                         // a higher bound may tell more
    const sp_value *stand_in, *stood_for; // two locals that may do better as twins
} attempt;

static void encode_before(sp_encoder *x, sp_terms *terms, const attempt *a) {
    *x = (sp_encoder){.t = terms,
                      .solver = a->solver,
                      .options = a->options,
                      .only_values = sp_harms_have(a->options->ignored, SP_HARM_UNDEFINED),
                      .bound = a->bound,
                      .twins = &a->twins};
    const sp_module *module = a->funcs[SP_X_BEFORE]->module;
    x->width = module->pointer_bits;
    x->probe = sp_x_at(sp_t_var(x->t, "probed object", SP_OBJECT_BITS),
                       sp_t_var(x->t, "probed address", x->width));
    sp_symbolic symbolic = {.t = x->t, .module = module};
    for (uint32_t i = 0; i < 2; i++)
        x->sides[i] = (sp_x_side){.x = x, .index = i, .func = a->funcs[i], .symbolic = symbolic};
    if (x->only_values)
        sp_x_gap(x, "no other value was found");
    sp_x_enter(x);
    if (!x->stopped)
        sp_x_run(&x->sides[SP_X_BEFORE]);
}

static void encode_after(sp_encoder *x) {
    if (!x->stopped)
        sp_x_run(&x->sides[SP_X_AFTER]);
    if (!x->stopped)
        sp_x_compare_exits(x);
}

static sp_exact_result unknown(const char *reason) {
    sp_exact_result result = {.verdict = SP_UNKNOWN};
    snprintf(result.reason, sizeof result.reason, "%s", reason);
    return result;
}

static sp_exact_result undecided(const sp_x_decision *decision) {
    if (decision->out_of_time)
        return (sp_exact_result){.out_of_time = true, .reason = "time ran out"};
    sp_exact_result result = {.verdict = SP_UNKNOWN};
    const sp_value *op = decision->open->op;
    char where[48];
    if (op->position.line)
        snprintf(where, sizeof where, "%s, line %u", sp_ops[op->op].name, op->position.line);
    else
        snprintf(where, sizeof where, "%s", sp_ops[op->op].name);
    snprintf(result.reason, sizeof result.reason,
             "not ruled out: %.60s (%s); no run confirms it: %.100s", decision->open->what, where,
             decision->replay.why_not);
    return result;
}

// All obligations hold within the bound. Is there anything beyond it?
static sp_exact_result conclude(sp_encoder *x, attempt *a) {
    sp_term assumed = sp_x_assumptions(x);
    sp_term cut = sp_t_or(x->t, x->sides[SP_X_BEFORE].cut, x->sides[SP_X_AFTER].cut);
    double now = sp_cpu_now(), soon = now + (x->options->deadline - now) / 4;
    a->goes_on = sp_x_solve(x, sp_t_and(x->t, assumed, cut), soon, false) != SP_UNSAT;
    const char *gap =
        x->gap ? x->gap : sp_x_unseen_change(a->funcs[SP_X_BEFORE], a->funcs[SP_X_AFTER]);
    sp_exact_result result = unknown(gap ? gap : "the solver finds no difference");
    result.found_none = true;
    if (a->goes_on && !gap) {
        result.verdict = SP_BOUNDED;
        snprintf(result.reason, sizeof result.reason,
                 "no difference within %u iteration%s of each loop", a->bound,
                 a->bound > 1 ? "s" : "");
    }
    return result;
}

static sp_exact_result try_bound(attempt *a) {
    sp_terms terms = {0};
    sp_encoder x;
    encode_before(&x, &terms, a);
    encode_after(&x);
    a->goes_on = false;
    a->stand_in = NULL;
    sp_exact_result result = {.verdict = SP_REFUTED};
    sp_x_decision decision = x.stopped ? (sp_x_decision){0} : sp_x_decide(&x, a->runner);
    if (x.stopped) {
        result = unknown(x.gap);
    } else if (decision.replay.counterexample) {
        result.counterexample = decision.replay.counterexample;
    } else if (decision.open) {
        result = undecided(&decision);
        a->stand_in = x.stand_in;
        a->stood_for = x.stood_for;
    } else {
        result = conclude(&x, a);
    }
    a->finished = !x.stopped && !decision.out_of_time;
    sp_terms_free(&terms);
    return result;
}

static sp_exact_result try_pairings(attempt *a) {
    sp_exact_result result = try_bound(a);
    for (int i = 0; i < MOST_REPAIRINGS && a->stand_in; i++) {
        if (!sp_x_make_twins(&a->twins, a->stood_for, a->stand_in))
            break;
        sp_exact_result other = try_bound(a);
        if (other.verdict != SP_UNKNOWN || other.found_none)
            return other;
    }
    return result;
}

sp_exact_result sp_exact_check(sp_solver *solver, sp_runner *runner, const sp_func *before,
                               const sp_func *after, const sp_exact_options *options) {
    if (sp_has_derived_ops(before) || sp_has_derived_ops(after))
        return (sp_exact_result){.verdict = SP_UNKNOWN,
                                 .reason = "not modelled: an op that has not been restated"};
    // A deeper attempt takes several times as long as the last.
    const double growth = 3;
    sp_arena arena = {0};
    attempt a = {.solver = solver,
                 .runner = runner,
                 .funcs = {before, after},
                 .options = options,
                 .twins = sp_x_find_twins(&arena, before, after)};
    sp_exact_result result = {.verdict = SP_UNKNOWN};
    for (a.bound = 1; a.bound <= LARGEST_BOUND; a.bound *= 2) {
        double start = sp_cpu_now();
        sp_exact_result deeper = try_pairings(&a);
        // Running out of time or room does not undo what a lower bound has shown.
        if (a.finished || a.bound == 1)
            result = deeper;
        if (!a.goes_on || sp_cpu_now() + growth * (sp_cpu_now() - start) > options->deadline)
            break;
    }
    sp_arena_free(&arena);
    return result;
}

bool sp_exact_always_undefined(sp_solver *solver, const sp_func *func,
                               const sp_exact_options *options) {
    sp_terms terms = {0};
    // As its own twin, the function is left all of its free choices.
    attempt a = {.solver = solver,
                 .funcs = {func, func},
                 .options = options,
                 .twins = sp_x_find_twins(&terms.arena, func, func),
                 .bound = 1};
    sp_encoder x;
    encode_before(&x, &terms, &a);
    bool never = !x.stopped && !x.gap && sp_x_evidently_impossible(&x, sp_x_assumptions(&x));
    sp_terms_free(&terms);
    return never;
}
