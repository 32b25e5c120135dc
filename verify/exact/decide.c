// Puts the obligations to the solver, from the cheapest form to the whole. Most hold coarsened and
// without before's definedness, whose bounds checks are the costly part of a formula.
#include "verify/exact/encoder.h"

// A counterexample is looked for in at most this many obligations.
enum { MOST_WITNESSES = 3 };

static sp_answer solve_small(sp_encoder *x, sp_term formula, bool want_model) {
    if (sp_t_is_false(formula))
        return SP_UNSAT;
    return sp_solve(x->solver, &(sp_query){.formula = formula,
                                           .deadline = x->options->deadline,
                                           .small = true,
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
    sp_answer answer = solve_small(x, formula, want_model);
    return answer == SP_NO_ANSWER ? solve_large(x, formula, deadline, want_model) : answer;
}

// The plain encoding's formulas go to the solver as they are.
static bool coarsely_impossible(sp_encoder *x, sp_term formula) {
    return !x->options->arrays && solve_small(x, sp_x_coarsen(x, formula), false) == SP_UNSAT;
}

bool sp_x_impossible(sp_encoder *x, sp_term condition) {
    if (sp_t_is_const(condition) || x->stopped)
        return sp_t_is_false(condition);
    sp_term assuming = sp_t_and(x->t, condition, sp_x_assumptions(x));
    if (x->options->arrays)
        return solve_small(x, condition, false) == SP_UNSAT ||
               solve_small(x, assuming, false) == SP_UNSAT;
    return coarsely_impossible(x, condition) || coarsely_impossible(x, assuming);
}

static sp_term whole(sp_encoder *x, const sp_x_obligation *obligation) {
    return sp_t_and(x->t, obligation->broken, obligation->context);
}

// Drops the obligations that hold in a coarse form, halving each group that does not.
static void sift(sp_encoder *x, sp_x_obligation *group, uint32_t count, sp_term assumed,
                 uint32_t *failures) {
    enum { MOST_FAILURES = 12 };
    sp_term any = sp_x_false(x);
    for (uint32_t i = 0; i < count; i++)
        any = sp_t_or(x->t, any, whole(x, &group[i]));
    if (*failures >= MOST_FAILURES)
        return;
    if (coarsely_impossible(x, sp_t_and(x->t, any, assumed))) {
        for (uint32_t i = 0; i < count; i++)
            group[i].broken = sp_x_false(x);
    } else if (count > 1) {
        sift(x, group, count / 2, assumed, failures);
        sift(x, group + count / 2, count - count / 2, assumed, failures);
    } else {
        ++*failures;
    }
}

static void sift_all(sp_encoder *x, sp_term assumed) {
    sp_x_obligation *all = x->obligations.at;
    for (uint32_t i = 0; i < x->obligations.count; i++)
        if (!all[i].is_undefined && coarsely_impossible(x, all[i].broken))
            all[i].broken = sp_x_false(x);
    uint32_t failures = 0;
    sift(x, all, x->obligations.count, assumed, &failures);
}

sp_x_decision sp_x_decide(sp_encoder *x, sp_runner *runner) {
    sp_terms *t = x->t;
    sp_x_decision decision = {0};
    sp_term within_bound =
        sp_t_not(t, sp_t_or(t, x->sides[SP_X_BEFORE].cut, x->sides[SP_X_AFTER].cut));
    sp_term assumed = sp_t_and(t, sp_x_assumptions(x), within_bound);
    sift_all(x, assumed);
    uint32_t witnesses = 0;
    for (uint32_t i = 0; i < x->obligations.count && witnesses < MOST_WITNESSES; i++) {
        const sp_x_obligation *obligation = &x->obligations.at[i];
        if (!obligation->is_undefined && solve_small(x, obligation->broken, false) == SP_UNSAT)
            continue;
        sp_term formula = sp_t_and(t, whole(x, obligation), assumed);
        sp_answer answer = sp_x_solve(x, formula, x->options->deadline, false);
        if (answer == SP_UNSAT)
            continue;
        if (!decision.open) {
            decision.open = obligation;
            decision.out_of_time = answer == SP_NO_ANSWER;
        }
        if (answer == SP_NO_ANSWER)
            break;
        sp_comparison replay = sp_x_confirm(x, runner, formula);
        if (replay.counterexample || !witnesses++)
            decision.replay = replay;
        if (replay.counterexample)
            break;
    }
    return decision;
}
