// Puts the obligations to the solver, from the cheapest form to the whole. Most hold coarsened and
// without before's definedness, whose bounds checks are the costly part of a formula.
#include "core/base/clock.h"
#include "verify/exact/encoder.h"

enum {
    MOST_WITNESSES = 3, // obligations in which a counterexample is looked for
    LARGEST_GROUP = 8,  // obligations in one query
    MOST_SMALL_TERMS = 2500,
    MOST_TINY_TERMS = 250,
    BRIEF_SHARE = 8,
};

static uint32_t term_count(sp_term formula) {
    sp_formula parts = {0};
    sp_formula_add(&parts, formula);
    uint32_t count = parts.terms.count;
    sp_arena_free(&parts.arena);
    return count;
}

// The kept solver takes in a formula without looking at the clock, so a large one goes to a new
// solver, with a share of the time.
static sp_answer solve_briefly(sp_encoder *x, sp_term formula, bool want_model) {
    if (sp_t_is_false(formula))
        return SP_UNSAT;
    double now = sp_cpu_now();
    return sp_solve(
        x->solver, &(sp_query){.formula = formula,
                               .deadline = now + (x->options->deadline - now) / (double)BRIEF_SHARE,
                               .small = term_count(formula) <= MOST_SMALL_TERMS,
                               .no_cache = x->options->no_cache,
                               .want_model = want_model});
}

static sp_answer solve_large(sp_encoder *x, sp_term formula, double deadline, bool want_model) {
    return sp_solve(x->solver, &(sp_query){.formula = formula,
                                           .deadline = deadline,
                                           .no_cache = x->options->no_cache,
                                           .want_model = want_model});
}

sp_answer sp_x_solve(sp_encoder *x, sp_term formula, double deadline, bool want_model) {
    sp_answer answer = solve_briefly(x, formula, want_model);
    return answer == SP_NO_ANSWER ? solve_large(x, formula, deadline, want_model) : answer;
}

// The plain encoding's formulas go to the solver as they are.
static bool coarsely_impossible(sp_encoder *x, sp_term formula) {
    if (x->options->arrays)
        return false;
    sp_terms coarse = {0};
    sp_answer answer = solve_briefly(x, sp_x_coarsen(&coarse, formula), false);
    sp_terms_free(&coarse);
    return answer == SP_UNSAT;
}

bool sp_x_evidently_impossible(sp_encoder *x, sp_term formula) {
    uint32_t count = term_count(formula);
    if (count <= MOST_TINY_TERMS)
        return solve_briefly(x, formula, false) == SP_UNSAT;
    return count <= MOST_SMALL_TERMS && coarsely_impossible(x, formula);
}

// A last try in the coarse form: for longer, and knowing that two places may be one byte.
static bool impossible_at_length(sp_encoder *x, sp_term formula) {
    if (x->options->arrays)
        return false;
    sp_terms coarse = {0};
    formula = sp_x_coarsen(&coarse, sp_t_and(x->t, formula, sp_x_coinciding_bytes(x, formula)));
    double now = sp_cpu_now();
    sp_answer answer = sp_x_solve(x, formula, now + (x->options->deadline - now) / 2, false);
    sp_terms_free(&coarse);
    return answer == SP_UNSAT;
}

bool sp_x_impossible(sp_encoder *x, sp_term condition) {
    if (sp_t_is_const(condition) || x->stopped)
        return sp_t_is_false(condition);
    sp_term assuming = sp_t_and(x->t, condition, sp_x_assumptions(x));
    if (x->options->arrays)
        return solve_briefly(x, condition, false) == SP_UNSAT ||
               solve_briefly(x, assuming, false) == SP_UNSAT;
    return coarsely_impossible(x, condition) || coarsely_impossible(x, assuming);
}

static sp_term whole(sp_encoder *x, const sp_x_obligation *obligation) {
    return sp_t_and(x->t, obligation->broken, obligation->context);
}

typedef struct decider {
    sp_encoder *x;
    sp_runner *runner;
    sp_term assumed;
    uint32_t witnesses;
    const sp_x_obligation *failed; // the last whose model no run confirmed
    sp_x_decision decision;
} decider;

static bool is_over(const decider *d) {
    return d->decision.replay.counterexample || d->witnesses >= MOST_WITNESSES;
}

static void decide_exactly(decider *d, const sp_x_obligation *obligation) {
    sp_encoder *x = d->x;
    // Another kind of fault is likelier to be confirmed.
    if (d->failed && d->failed->op == obligation->op &&
        sp_text_equal(d->failed->what, obligation->what))
        return;
    sp_term formula = sp_t_and(x->t, whole(x, obligation), d->assumed);
    if (impossible_at_length(x, formula) ||
        (!obligation->is_undefined && solve_briefly(x, obligation->broken, false) == SP_UNSAT))
        return;
    sp_answer answer = sp_x_solve(x, formula, x->options->deadline, false);
    if (answer == SP_UNSAT)
        return;
    if (!d->decision.open) {
        d->decision.open = obligation;
        d->decision.out_of_time = answer == SP_NO_ANSWER;
    }
    if (answer == SP_NO_ANSWER) {
        d->witnesses = MOST_WITNESSES;
        return;
    }
    sp_comparison replay = sp_x_confirm(x, d->runner, formula);
    if (replay.counterexample || !d->witnesses)
        d->decision.replay = replay;
    d->witnesses++;
    d->failed = obligation;
}

static bool holds_coarsely(decider *d, const sp_x_obligation *group, uint32_t count) {
    sp_encoder *x = d->x;
    sp_term any = sp_x_false(x), any_in_context = any;
    bool needs_facts = false;
    for (uint32_t i = 0; i < count; i++) {
        any = sp_t_or(x->t, any, group[i].broken);
        any_in_context = sp_t_or(x->t, any_in_context, whole(x, &group[i]));
        needs_facts |= group[i].is_undefined;
    }
    return (!needs_facts && coarsely_impossible(x, any)) ||
           coarsely_impossible(x, sp_t_and(x->t, any_in_context, d->assumed));
}

// A group that does not hold as a whole is halved.
static void decide_group(decider *d, const sp_x_obligation *group, uint32_t count) {
    if (!count || is_over(d) || (count <= LARGEST_GROUP && holds_coarsely(d, group, count)))
        return;
    if (count == 1) {
        decide_exactly(d, group);
        return;
    }
    decide_group(d, group, count / 2);
    decide_group(d, group + count / 2, count - count / 2);
}

sp_x_decision sp_x_decide(sp_encoder *x, sp_runner *runner) {
    sp_terms *t = x->t;
    sp_term cut = sp_t_or(t, x->sides[SP_X_BEFORE].cut, x->sides[SP_X_AFTER].cut);
    decider d = {.x = x, .runner = runner, .assumed = sp_x_unless(x, sp_x_assumptions(x), cut)};
    decide_group(&d, x->obligations.at, x->obligations.count);
    return d.decision;
}