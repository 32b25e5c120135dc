// Puts the obligations to the solver. Most hold without before's definedness, whose bounds checks
// are the costly part of a formula, so each is tried alone first.
#include "core/base/clock.h"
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

sp_answer sp_x_solve(sp_encoder *x, sp_term formula, double deadline, bool want_model) {
    sp_answer answer = solve_small(x, formula, want_model);
    if (answer != SP_NO_ANSWER)
        return answer;
    return sp_solve(x->solver, &(sp_query){.formula = formula,
                                           .deadline = deadline,
                                           .no_cache = x->options->no_cache,
                                           .want_model = want_model});
}

static sp_term whole(sp_encoder *x, const sp_x_obligation *obligation) {
    return sp_t_and(x->t, obligation->broken, obligation->context);
}

sp_x_decision sp_x_decide(sp_encoder *x, sp_runner *runner) {
    sp_terms *t = x->t;
    sp_x_decision decision = {0};
    sp_term within_bound =
        sp_t_not(t, sp_t_or(t, x->sides[SP_X_BEFORE].cut, x->sides[SP_X_AFTER].cut));
    sp_term assumed = sp_t_and(t, sp_x_assumptions(x), within_bound);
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
