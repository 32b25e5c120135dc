// The constructors of terms fold and rewrite. Here Z3 checks that each result means the same as the
// term built as it stands, on seeded random terms, and that their encoding as integers is faithful.
#include "core/base/clock.h"
#include "core/base/random.h"
#include "tests/support/support.h"
#include "verify/smt/solver.h"

enum { SEEDS = 500, DEPTH = 4, WIDEST = 8, VARIABLES = 2, KEPT = 4 };
static const double SECONDS = 60;

// One term made in both ways.
typedef struct twice {
    sp_term folded, raw;
} twice;

typedef struct maker {
    sp_terms t;
    sp_random random;
    sp_term variables[WIDEST + 1][VARIABLES];
    twice recent[WIDEST + 1][KEPT]; // used again, as most folds need equal operands
} maker;

static uint32_t below(maker *m, uint32_t limit) {
    return sp_random_below(&m->random, limit);
}

static twice make(maker *m, uint32_t width, uint32_t depth);

static sp_term raw(maker *m, sp_term_kind kind, uint32_t width, twice a, twice b) {
    return sp_t_node(&m->t, kind, width, 0, 2, (sp_term[]){a.raw, b.raw});
}

static twice leaf(maker *m, uint32_t width) {
    sp_term *variable = &m->variables[width][below(m, VARIABLES)];
    if (!*variable)
        *variable = sp_t_var(&m->t, "v", width);
    sp_u128 bits[] = {0, 1, ~(sp_u128)0, below(m, 1 << WIDEST)};
    sp_term term = below(m, 2) ? *variable : sp_t_const(&m->t, width, bits[below(m, 4)]);
    return (twice){term, term};
}

static twice logic(maker *m, uint32_t width, uint32_t depth) {
    static sp_term (*const makers[])(sp_terms *, sp_term, sp_term) = {sp_t_and, sp_t_or, sp_t_xor};
    twice a = make(m, width, depth), b = make(m, width, depth);
    uint32_t which = below(m, 5);
    if (which < SP_COUNT_OF(makers))
        return (twice){makers[which](&m->t, a.folded, b.folded),
                       raw(m, SP_T_AND + which, width, a, b)};
    if (which == SP_COUNT_OF(makers))
        return (twice){sp_t_not(&m->t, a.folded), sp_t_node(&m->t, SP_T_NOT, width, 0, 1, &a.raw)};
    twice c = make(m, SP_BOOL, depth);
    return (twice){sp_t_ite(&m->t, c.folded, a.folded, b.folded),
                   sp_t_node(&m->t, SP_T_ITE, width, 0, 3, (sp_term[]){c.raw, a.raw, b.raw})};
}

static twice comparison(maker *m, uint32_t depth) {
    static sp_term (*const makers[])(sp_terms *, sp_term, sp_term) = {sp_t_eq, sp_t_ult, sp_t_slt};
    uint32_t width = 1 + below(m, WIDEST), which = below(m, SP_COUNT_OF(makers));
    twice a = make(m, width, depth), b = make(m, width, depth);
    return (twice){makers[which](&m->t, a.folded, b.folded),
                   raw(m, SP_T_EQ + which, SP_BOOL, a, b)};
}

static twice slice(maker *m, uint32_t width, uint32_t depth) {
    if (width == 1 || below(m, 2)) {
        uint32_t whole = width + below(m, WIDEST - width + 1), low = below(m, whole - width + 1);
        twice a = make(m, whole, depth);
        return (twice){sp_t_extract(&m->t, a.folded, low, width),
                       sp_t_node(&m->t, SP_T_EXTRACT, width, low, 1, &a.raw)};
    }
    uint32_t part = 1 + below(m, width - 1);
    twice a = make(m, part, depth), b = make(m, width - part, depth);
    if (below(m, 4))
        return (twice){sp_t_concat(&m->t, a.folded, b.folded), raw(m, SP_T_CONCAT, width, a, b)};
    return (twice){sp_t_sext(&m->t, a.folded, width),
                   sp_t_node(&m->t, SP_T_SEXT, width, 0, 1, &a.raw)};
}

static twice arithmetic(maker *m, uint32_t width, uint32_t depth) {
    sp_term_kind kind = SP_T_ADD + below(m, below(m, 2) ? 2 : SP_T_ASHR - SP_T_ADD + 1);
    twice a = make(m, width, depth), b = make(m, width, depth);
    return (twice){sp_t_arith(&m->t, kind, a.folded, b.folded), raw(m, kind, width, a, b)};
}

static twice make(maker *m, uint32_t width, uint32_t depth) {
    twice *kept = &m->recent[width][below(m, KEPT)];
    if (kept->raw && !below(m, 4))
        return *kept;
    if (!depth || !below(m, 6))
        return leaf(m, width);
    uint32_t family = below(m, 3);
    return *kept = !family            ? logic(m, width, depth - 1)
                   : width == SP_BOOL ? comparison(m, depth - 1)
                   : family == 1      ? slice(m, width, depth - 1)
                                      : arithmetic(m, width, depth - 1);
}

static sp_answer solve(sp_solver *solver, sp_term formula) {
    sp_query query = {.formula = formula, .deadline = sp_cpu_now() + SECONDS, .small = true};
    sp_answer answer = sp_solve(solver, &query);
    query.small = false;
    return answer == SP_NO_ANSWER ? sp_solve(solver, &query) : answer;
}

static void folding_keeps_the_meaning(void **state) {
    (void)state;
    sp_solver *solver = sp_solver_new();
    uint32_t changed = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        maker m = {.random = {seed}};
        for (uint32_t width = 0; width <= WIDEST; width += 2) {
            twice made = make(&m, width, DEPTH);
            if (made.folded == made.raw)
                continue;
            changed++;
            sp_term same = raw(&m, SP_T_EQ, SP_BOOL, made, (twice){.raw = made.folded});
            if (solve(solver, sp_t_node(&m.t, SP_T_NOT, SP_BOOL, 0, 1, &same)) != SP_UNSAT)
                fail_msg("seed %u, width %u", (unsigned)seed, width);
        }
        sp_terms_free(&m.t);
    }
    assert_true(changed > SEEDS);
    sp_solver_free(solver);
}

// Most variables get a value, so that one wrong value of a term changes the answer.
static sp_term pinned(maker *m, sp_term formula) {
    for (uint32_t width = 1; width <= WIDEST; width++)
        for (sp_term *it = m->variables[width]; it < m->variables[width] + VARIABLES; it++)
            if (*it && below(m, 4)) {
                sp_term sides[] = {*it, sp_t_const(&m->t, width, below(m, 1 << WIDEST))},
                        both[] = {formula, sp_t_node(&m->t, SP_T_EQ, SP_BOOL, 0, 2, sides)};
                formula = sp_t_node(&m->t, SP_T_AND, SP_BOOL, 0, 2, both);
            }
    return formula;
}

static void integers_give_the_answer_of_bits(void **state) {
    (void)state;
    sp_solver *solver = sp_solver_new();
    uint32_t answers[SP_NO_ANSWER + 1] = {0};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        maker m = {.random = {seed}};
        twice made = comparison(&m, DEPTH - 1);
        sp_query query = {.formula = pinned(&m, seed % 2 ? made.raw : made.folded),
                          .deadline = sp_cpu_now() + SECONDS,
                          .encoding = SP_AS_INTEGERS,
                          .no_cache = true};
        sp_answer answer = sp_solve(solver, &query);
        answers[answer]++;
        if (answer != SP_NO_ANSWER && answer != solve(solver, query.formula))
            fail_msg("seed %u", (unsigned)seed);
        sp_terms_free(&m.t);
    }
    assert_true(answers[SP_SAT] > SEEDS / 10 && answers[SP_UNSAT] > SEEDS / 10);
    sp_solver_free(solver);
}

static void only_a_query_that_used_up_its_work_is_not_asked_again(void **state) {
    (void)state;
    sp_solver *solver = sp_solver_new();
    sp_terms t = {0};
    sp_term a = sp_t_zext(&t, sp_t_var(&t, "a", 32), 64),
            b = sp_t_zext(&t, sp_t_var(&t, "b", 32), 64);
    sp_term two_primes = sp_t_const(&t, 64, UINT64_C(2860486313) * UINT64_C(3367900313));
    sp_query query = {sp_t_eq(&t, sp_t_arith(&t, SP_T_MUL, a, b), two_primes), .small = true,
                      .local = true};
    assert_int_equal(sp_solve(solver, &query), SP_NO_ANSWER);
    assert_int_equal(sp_solver_queries(solver), 0);
    query.deadline = sp_cpu_now() + SECONDS;
    for (uint64_t i = 0; i < 4; i++) {
        query.local = i < 2;
        assert_int_equal(sp_solve(solver, &query), SP_NO_ANSWER);
        assert_int_equal(sp_solver_queries(solver), i / 2 + 1);
    }
    sp_terms_free(&t);
    sp_solver_free(solver);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folding_keeps_the_meaning),
        cmocka_unit_test(integers_give_the_answer_of_bits),
        cmocka_unit_test(only_a_query_that_used_up_its_work_is_not_asked_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
