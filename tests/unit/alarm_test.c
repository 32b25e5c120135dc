// The solver's limit counts the processor time of its own thread.
#include <stdatomic.h>

#include "core/base/clock.h"
#include "tests/support/support.h"
#include "verify/smt/alarm.h"
#include "verify/smt/solver.h"

static void ring(void *rang) {
    atomic_store((atomic_bool *)rang, true);
}

static void waiting_does_not_count_and_work_does(void **state) {
    (void)state;
    atomic_bool rang = false;
    sp_alarm alarm = {sp_cpu_now() + 0.05, ring, .context = &rang};
    assert_true(sp_alarm_start(&alarm));
    nanosleep(&(struct timespec){.tv_nsec = 150000000}, NULL);
    bool rang_asleep = atomic_load(&rang);
    while (!atomic_load(&rang) && sp_cpu_now() < alarm.deadline + 60)
        continue;
    sp_alarm_stop(&alarm);
    assert_false(rang_asleep);
    assert_true(atomic_load(&rang));
}

static void a_hard_question_is_given_up_and_the_next_answered(void **state) {
    (void)state;
    sp_terms t = {0};
    sp_solver *solver = sp_solver_new();
    sp_term a = sp_t_zext(&t, sp_t_var(&t, "a", 63), 128),
            b = sp_t_zext(&t, sp_t_var(&t, "b", 63), 128);
    sp_term product = sp_t_arith(&t, SP_T_MUL, a, b);
    sp_term prime = sp_t_const(&t, 128, ((sp_u128)1 << 107) - 1);
    sp_query hard = {sp_t_eq(&t, product, prime), .deadline = sp_cpu_now() + 0.1};
    assert_int_equal(sp_solve(solver, &hard), SP_NO_ANSWER);
    assert_true(sp_cpu_now() >= hard.deadline);
    sp_query easy = {sp_t_ult(&t, a, b), .deadline = sp_cpu_now() + 60};
    assert_int_equal(sp_solve(solver, &easy), SP_SAT);
    sp_solver_free(solver);
    sp_terms_free(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(waiting_does_not_count_and_work_does),
        cmocka_unit_test(a_hard_question_is_given_up_and_the_next_answered)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
