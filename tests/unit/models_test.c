// The solver's models alone, with no runs to find the input; and what the kernel shows of the
// variants in verify/bounds.h.
#include <string.h>

#include "core/base/clock.h"
#include "core/ir/validate.h"
#include "tests/support/support.h"
#include "tests/support/twins.h"
#include "verify/bounds.h"
#include "verify/check.h"
#include "verify/models/models.h"

static const double SECONDS = 120;

static sp_solver *solver;
static sp_runner *runner;

static sp_counterexample *refute(const twins *both, char twin, double seconds) {
    sp_module *src = twin_module(both, twin, '-'), *tgt = twin_module(both, twin, '+');
    sp_counterexample *found =
        sp_refute_by_model(solver, runner, func_or_fail(src, "test"), func_or_fail(tgt, "test"),
                           &(sp_model_options){.deadline = sp_cpu_now() + seconds});
    sp_module_free(src);
    sp_module_free(tgt);
    return found;
}

// Each name starts with the harm of its wrong twin.
static void a_fault_on_one_rare_input_is_found(void **state) {
    (void)state;
    FILE *in = open_twins("tests/cases/needles.twins");
    size_t cases = 0, faults = 0;
    for (twins both; read_twins(in, &both); cases++) {
        sp_counterexample *found = refute(&both, 'w', SECONDS);
        const char *harm = found ? sp_harm_name(found->harm) : "none";
        if (strncmp(both.name + strlen("== "), harm, strlen(harm)) != 0) {
            print_error("%s: the harm is %s\n", both.name, harm);
            faults++;
        }
        sp_counterexample_free(found);
        assert_null(refute(&both, 'r', 0.1));
        assert_null(refute(&both, 'w', 0));
    }
    fclose(in);
    assert_int_not_equal(cases, 0);
    assert_int_equal(faults, 0);
}

static sp_result check(const char *text) {
    sp_module *module = parse_or_fail(text);
    sp_checker *checker = sp_checker_new();
    sp_result result = sp_check(checker, func_or_fail(module, "src"), func_or_fail(module, "tgt"),
                                &(sp_check_options){.timeout = 4});
    sp_checker_free(checker);
    sp_module_free(module);
    return result;
}

static void a_vacuous_proof_says_so(void **state) {
    (void)state;
    sp_result result = check("func @src(%p: ptr) {\n %t = local size=2\n store %t, i32 0\n ret\n}\n"
                             "func @tgt(%p: ptr) {\n store %p, i32 0\n ret\n}\n");
    assert_int_equal(result.verdict, SP_PROVED);
    assert_contains(result.reason, "undefined on every input");
    result = check("func @src(%x: i32) {\n %h: i32 = mul %x, %x\n %c = cmp eq %h, 0x1234321\n"
                   " assume %c\n ret\n}\nfunc @tgt(%x: i32) {\n ret\n}\n");
    assert_int_equal(result.verdict, SP_PROVED);
    assert_string_equal(result.reason, "");
}

// Src counts up to %n, and tgt gives a wrong result for one number that no run counts to.
static sp_result check_count(const char *first) {
    char text[512];
    snprintf(text, sizeof text,
             "func @src(%%n: i64 [noundef]) -> i64 {\n jump loop\nloop:\n"
             " %%i: i64 = phi entry: %s, loop: %%next\n %%next = add %%i, 1\n"
             " %%more = cmp ne %%i, %%n\n branch %%more, loop, done\ndone:\n ret %%i\n}\n"
             "func @tgt(%%n: i64 [noundef]) -> i64 {\n %%rare = cmp eq %%n, 0x123456789a\n"
             " %%r: i64 = select %%rare, i64 0, %%n\n ret %%r\n}\n",
             first);
    return check(text);
}

static void a_late_difference_leaves_a_pair_bounded(void **state) {
    (void)state;
    sp_result result = check_count("0");
    assert_int_equal(result.verdict, SP_BOUNDED);
    assert_contains(result.reason, "no difference within 8 iterations");
    result = check_count("0x7000000000000000");
    assert_int_equal(result.verdict, SP_UNKNOWN);
}

static void a_bound_lets_just_so_many_iterations_run(void **state) {
    (void)state;
    sp_module *module = parse_or_fail(
        "func @f(%n: i8) {\n jump loop\nloop:\n %i: i8 = phi entry: 0, loop: %next\n"
        " %next = add %i, 1\n %more = cmp ne %i, %n\n branch %more, loop, done\ndone:\n ret\n}\n");
    sp_func *cut = sp_with_bound(func_or_fail(module, "f"), 4);
    sp_error error;
    assert_true(sp_validate(cut, &error));
    for (uint32_t turns = 3; turns <= 5; turns++) {
        sp_input input = {.args = {&(sp_input_lane){.bits = turns}, 1, 1}};
        assert_int_equal(sp_run_func(runner, cut, &input, &(sp_run_options){0}).end,
                         turns <= 4 ? SP_RUN_RETURNED : SP_RUN_UNDEFINED);
    }
    sp_func_free(cut);
    sp_module_free(module);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_fault_on_one_rare_input_is_found),
                                       cmocka_unit_test(a_vacuous_proof_says_so),
                                       cmocka_unit_test(a_late_difference_leaves_a_pair_bounded),
                                       cmocka_unit_test(a_bound_lets_just_so_many_iterations_run)};
    solver = sp_solver_new();
    runner = sp_runner_new();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    sp_runner_free(runner);
    sp_solver_free(solver);
    return failures;
}
