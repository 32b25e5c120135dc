// Encodes a pair with a rising bound on its loops, asks for each kind of difference from the worst
// down, and replays what the solver finds.
#include "core/base/clock.h"
#include "verify/models/encoding.h"

enum { LARGEST_BOUND = 32, MOST_HINTS = 4, NARROWEST = 16, WIDEST = 64 };

typedef struct attempt {
    sp_solver *solver;
    sp_runner *runner;
    const sp_func *src, *tgt;
    sp_model_options options;
    sp_counterexample *found;
} attempt;

static sp_term differs(sp_terms *t, sp_sym_lane src, sp_sym_lane tgt) {
    sp_term other_bits = sp_t_or(t, sp_t_xor(t, src.bits, tgt.bits), tgt.undef);
    return sp_m_unless(t, sp_t_nonzero(t, sp_m_unless(t, other_bits, src.undef)), src.poison);
}

static sp_term is_poisoned(sp_terms *t, sp_sym_lane src, sp_sym_lane tgt) {
    return sp_m_unless(t, tgt.poison, sp_m_ill_defined(t, src));
}

// What may show the harm.
static sp_term symptom(sp_terms *t, sp_harm harm, const side *src, const side *tgt) {
    const sight *a = &src->sight, *b = &tgt->sight;
    sp_term both = sp_t_and(t, a->happens, b->happens);
    bool are_seen = !sp_t_is_false(both);
    if (harm == SP_HARM_RACE)
        return sp_m_unless(t, tgt->wrote, src->wrote);
    if (harm == SP_HARM_VALUE)
        return !are_seen ? both
                         : sp_t_and(t, both,
                                    SP_T_ANY(t, sp_t_ne(t, a->name, b->name),
                                             differs(t, a->operand, b->operand),
                                             differs(t, a->byte, b->byte)));
    if (are_seen)
        both = sp_t_and(
            t, both,
            sp_t_or(t, is_poisoned(t, a->operand, b->operand), is_poisoned(t, a->byte, b->byte)));
    return SP_T_ANY(t, both, tgt->undefined, sp_m_unless(t, tgt->touched, src->touched));
}

static sp_answer solve(attempt *a, sp_term formula) {
    sp_query query = {formula, a->options.deadline, .want_model = true};
    return sp_t_is_false(formula) ? SP_UNSAT : sp_solve(a->solver, &query);
}

static bool replays(attempt *a, encoding *e) {
    sp_input input = sp_m_input_of_model(e, a->solver, a->src);
    sp_counterexample *found = sp_replay(a->runner, a->src, a->tgt, &input).counterexample;
    if (!found || sp_harms_have(a->options.ignored, found->harm)) {
        sp_counterexample_free(found);
        return false;
    }
    sp_counterexample_free(a->found);
    a->found = found;
    a->options.ignored |= sp_harms_up_to(found->harm);
    return true;
}

// The encoding knows no alias tags, so a hint that fails is asked for again with the arguments
// apart. After that, the difference must show elsewhere.
static void ask(attempt *a, encoding *e, sp_term formula) {
    sp_terms *t = e->t;
    for (uint32_t i = 0; i < MOST_HINTS && solve(a, formula) == SP_SAT && !replays(a, e); i++) {
        sp_term place = sp_t_concat(t, e->watched_event, e->watched_operand);
        sp_term elsewhere =
            sp_t_ne(t, place, sp_t_const(t, place->width, sp_model_value(a->solver, place)));
        if (!i && !sp_model_value(a->solver, e->kept_apart) &&
            solve(a, sp_t_and(t, formula, e->kept_apart)) == SP_SAT && replays(a, e))
            return;
        formula = sp_t_and(t, formula, elsewhere);
    }
}

// Returns whether a higher bound may tell more.
static bool try_bound(attempt *a, uint32_t bound) {
    sp_terms terms = {0}, *t = &terms;
    encoding *e = SP_NEW(&terms.arena, encoding);
    *e = (encoding){.t = t, .deadline = a->options.deadline, .bound = bound};
    sp_m_begin(e, a->src, a->tgt);
    side src = sp_m_run(e, a->src, true), tgt = sp_m_run(e, a->tgt, false);
    sp_term cut = sp_t_or(t, src.cut, tgt.cut);
    sp_term given = sp_m_unless(t, e->assumed, sp_t_or(t, src.undefined, cut));
    // Pointers that lie outside their objects are rare, and costly to ask about.
    for (int far = 0; far <= !sp_t_is_true(e->kept_near) && !a->found && !e->stopped; far++) {
        sp_term where = far ? sp_t_not(t, e->kept_near) : e->kept_near;
        for (sp_harm harm = SP_HARM_VALUE; harm < SP_HARM_TOLERATED; harm++)
            if (!sp_harms_have(a->options.ignored, harm))
                ask(a, e, SP_T_ALL(t, given, where, symptom(t, harm, &src, &tgt)));
    }
    bool goes_on = !e->stopped && !sp_t_is_false(cut);
    sp_terms_free(t);
    return goes_on;
}

sp_counterexample *sp_refute_by_model(sp_solver *solver, sp_runner *runner, const sp_func *src,
                                      const sp_func *tgt, const sp_model_options *options) {
    // A deeper attempt takes several times as long as the last.
    const double growth = 3;
    attempt a = {solver, runner, src, tgt, *options, NULL};
    uint32_t width = src->module->pointer_bits;
    bool goes_on = width >= NARROWEST && width <= WIDEST;
    for (uint32_t bound = 1; goes_on && !a.found && bound <= LARGEST_BOUND; bound *= 2) {
        double start = sp_cpu_now();
        goes_on = try_bound(&a, bound) &&
                  sp_cpu_now() + growth * (sp_cpu_now() - start) < options->deadline;
    }
    return a.found;
}
