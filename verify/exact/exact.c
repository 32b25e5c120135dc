// Encodes a pair with a rising bound on its loops, and turns the solver's answers into a verdict.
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
    sp_x_undef_inputs undef_inputs;
    bool took_undef;
    bool finished;                        // within the time and the limits on size
    bool goes_on;                         // a higher bound may tell more
    const sp_value *stand_in, *stood_for; // two locals that may do better as twins
} attempt;

static void encode_before(sp_encoder *x, sp_terms *terms, const attempt *a) {
    *x = (sp_encoder){.t = terms,
                      .solver = a->solver,
                      .options = a->options,
                      .undef_inputs = a->undef_inputs,
                      .bound = a->bound,
                      .twins = &a->twins};
    const sp_module *module = a->funcs[SP_X_BEFORE]->module;
    x->width = module->pointer_bits;
    x->probe = sp_x_at(sp_t_var(x->t, "probed object", SP_OBJECT_BITS),
                       sp_t_var(x->t, "probed address", x->width));
    sp_symbolic symbolic = {.t = x->t,
                            .module = module,
                            .granted = a->options->granted,
                            .only_values = sp_harms_have(a->options->ignored, SP_HARM_UNDEFINED),
                            .two_picks = a->undef_inputs == SP_X_TWO_PICKS};
    for (uint32_t i = 0; i < 2; i++)
        x->sides[i] = (sp_x_side){.x = x, .index = i, .func = a->funcs[i], .symbolic = symbolic};
    if (sp_grants_raw_bytes(symbolic.granted))
        x->sides[SP_X_AFTER].symbolic.keeps_bytes = a->funcs[SP_X_AFTER];
    if (symbolic.only_values)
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
    if (!x->stopped)
        sp_x_compare_layouts(x);
    if (!x->stopped)
        sp_x_compare_types(x);
}

// A run that the bound cuts counts as defined, unless it is undefined already.
static bool is_never_defined(sp_encoder *x, double deadline) {
    return x->facts.count && sp_x_solve(x, sp_x_assumptions(x), deadline, false) == SP_UNSAT;
}

static sp_exact_result unknown(const char *reason) {
    sp_exact_result result = {.verdict = SP_UNKNOWN};
    snprintf(result.reason, sizeof result.reason, "%s", reason);
    return result;
}

static sp_exact_result undecided(const sp_x_decision *decision) {
    if (decision->out_of_time)
        return (sp_exact_result){SP_UNKNOWN, .out_of_time = true, .reason = "time ran out"};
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
    if (x->gap)
        return unknown(x->gap);
    sp_exact_result result = {.verdict = a->goes_on ? SP_BOUNDED : SP_PROVED};
    if (a->goes_on)
        snprintf(result.reason, sizeof result.reason,
                 "no difference within %u iteration%s of each loop", a->bound,
                 a->bound > 1 ? "s" : "");
    else if (!x->options->known_defined)
        result.before_undefined = is_never_defined(x, soon);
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
    } else if (a->undef_inputs) {
        result = x.gap ? unknown(x.gap) : (sp_exact_result){.verdict = SP_PROVED};
    } else {
        result = conclude(&x, a);
    }
    a->took_undef = x.took_undef;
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
        if (other.verdict != SP_UNKNOWN)
            return other;
    }
    return result;
}

static bool holds_with(attempt a, sp_x_undef_inputs undef_inputs) {
    a.undef_inputs = undef_inputs;
    return try_bound(&a).verdict == SP_PROVED;
}

// The proof is of initialised inputs. If after picks each uninitialised bit once, before can make
// the same pick, and all that is left to show is that after does not trip over one.
static bool holds_for_undef(const attempt *a) {
    bool picks_once = sp_grants(a->options->granted, SP_LOOSE_UNDEF_USED_TWICE) ||
                      sp_x_uses_inputs_once(a->funcs[SP_X_AFTER]);
    return !a->took_undef || (picks_once && holds_with(*a, SP_X_TWO_PICKS)) ||
           holds_with(*a, SP_X_MASKS);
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
    if (result.verdict == SP_PROVED && !holds_for_undef(&a))
        result = unknown("not ruled out: a difference where an input is uninitialised");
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
