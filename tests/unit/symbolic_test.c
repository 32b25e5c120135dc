// The pure ops as terms against the concrete interpreter, which shares no code with them. Each op
// runs with every flag on seeded operands near the edges, where the terms fold to constants.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/random.h"
#include "tests/support/support.h"
#include "verify/concrete/concrete.h"
#include "verify/models/encoding.h"
#include "verify/smt/solver.h"

enum { TRIALS = 40, OPERANDS = 3 };

// Each makes %r from the parameters, in order.
static const char *const ops[] = {
    "%r = add %a, %b nsw",
    "%r = add %a, %b nuw",
    "%r = sub %a, %b nsw",
    "%r = sub %a, %b nuw",
    "%r = mul %a, %b nsw",
    "%r = mul %a, %b nuw",
    "%r = udiv %a, %b exact",
    "%r = sdiv %a, %b exact",
    "%r = udiv %a, %b",
    "%r = sdiv %a, %b",
    "%r = urem %a, %b",
    "%r = srem %a, %b",
    "%r = and %a, %b",
    "%r = or %a, %b disjoint",
    "%r = xor %a, %b",
    "%r = shl %a, %b",
    "%r = shl %a, %b nsw",
    "%r = shl %a, %b nuw",
    "%r = lshr %a, %b",
    "%r = lshr %a, %b exact",
    "%r = ashr %a, %b",
    "%r = ashr %a, %b exact",
    "%r = umin %a, %b",
    "%r = umax %a, %b",
    "%r = smin %a, %b",
    "%r = smax %a, %b",
    "%r = fshl %a, %b, %c",
    "%r = fshr %a, %b, %c",
    "%r = abs %a",
    "%r = abs %a nsw",
    "%r = ctpop %a",
    "%r = ctlz %a",
    "%r = ctlz %a nonzero",
    "%r = cttz %a",
    "%r = cttz %a nonzero",
    "%r = bitreverse %a",
    "%r = cmp eq %a, %b",
    "%r = cmp ne %a, %b",
    "%r = cmp ult %a, %b samesign",
    "%r = cmp ule %a, %b",
    "%r = cmp ugt %a, %b",
    "%r = cmp uge %a, %b",
    "%r = cmp slt %a, %b",
    "%r = cmp sle %a, %b",
    "%r = cmp sgt %a, %b",
    "%r = cmp sge %a, %b",
    "%r = overflows uadd %a, %b",
    "%r = overflows sadd %a, %b",
    "%r = overflows usub %a, %b",
    "%r = overflows ssub %a, %b",
    "%r = overflows umul %a, %b",
    "%r = overflows smul %a, %b",
    "%r: i100 = zext %a nneg",
    "%r: i100 = sext %a",
    "%r: i2 = trunc %a nsw",
    "%r: i2 = trunc %a nuw",
};

static sp_u128 edgy(sp_random *random, uint32_t width) {
    sp_u128 half = (sp_u128)1 << (width - 1);
    sp_u128 centres[] = {0, half, width, sp_random_next(random)};
    return (centres[sp_random_below(random, SP_COUNT_OF(centres))] + sp_random_below(random, 5) -
            2) &
           sp_low_bits(width);
}

typedef struct bench {
    sp_runner *runner;
    sp_solver *solver;
    sp_random random;
} bench;

// A term without variables that did not fold, such as a division by zero, is left to the solver.
static sp_u128 evaluate(bench *b, sp_terms *t, sp_term term) {
    static const double SECONDS = 60;
    if (!sp_t_is_const(term)) {
        sp_query query = {sp_t_bool(t, true), sp_cpu_now() + SECONDS, .small = true,
                          .want_model = true};
        assert_int_equal(sp_solve(b->solver, &query), SP_SAT);
    }
    return sp_model_value(b->solver, term);
}

static bool agrees_once(bench *b, const sp_func *func, const sp_value *op) {
    sp_terms t = {0};
    sp_symbolic s = {.t = &t, .module = func->module};
    sp_input_lane inputs[OPERANDS] = {0};
    sp_sym_lane lanes[OPERANDS];
    for (uint32_t i = 0; i < OPERANDS; i++) {
        uint32_t width = op->args[0]->type->bits;
        bool poison = func->module->dialect == SP_DIALECT_LLVM && !sp_random_below(&b->random, 16);
        inputs[i] = (sp_input_lane){.bits = edgy(&b->random, width),
                                    .kind = poison ? SP_LANE_POISON : SP_LANE_DATA};
        lanes[i] = sp_sym_defined(&s, sp_t_const(&t, width, inputs[i].bits), NULL);
        lanes[i].poison = sp_t_bool(&t, poison);
    }
    sp_sym_value args[] = {&lanes[0], &lanes[1], &lanes[2]};
    sp_run run = sp_run_func(b->runner, func, &(sp_input){.args = {inputs, OPERANDS, OPERANDS}},
                             &(sp_run_options){0});
    sp_sym_lane result = *sp_m_pure(&s, op, args);
    // The interpreter is unsure whether dividing poison overflows.
    bool stops = run.end == SP_RUN_UNDEFINED || run.end == SP_RUN_UNSURE;
    bool agrees = evaluate(b, &t, sp_m_traps(&s, op, args)) == stops;
    if (agrees && !stops)
        agrees = run.end == SP_RUN_RETURNED &&
                 evaluate(b, &t, result.poison) == run.result->poison &&
                 (run.result->poison || evaluate(b, &t, result.bits) == run.result->bits);
    if (!agrees)
        print_error("operands %llx, %llx\n", (unsigned long long)inputs[0].bits,
                    (unsigned long long)inputs[1].bits);
    sp_terms_free(&t);
    return agrees;
}

static void check_op(bench *b, const char *dialect, const char *op, uint32_t width) {
    unsigned result = strstr(op, "cmp") || strstr(op, "overflows") ? 1 : width;
    if (op[2] == ':')
        result = (unsigned)strtoul(op + sizeof "%r: ", NULL, 10);
    char text[256];
    snprintf(text, sizeof text,
             "ssa 1 %s\nfunc @f(%%a: i%u, %%b: i%u, %%c: i%u) -> i%u {\n%s\nret %%r\n}\n", dialect,
             width, width, width, result, op);
    sp_module *module = parse_or_fail(text);
    for (int trial = 0; trial < TRIALS; trial++) {
        const sp_func *func = func_or_fail(module, "f");
        if (!agrees_once(b, func, value_or_fail(func, "r")))
            fail_msg("%s, on i%u in the %s dialect", op, width, dialect);
    }
    sp_module_free(module);
}

static void pure_ops_agree_with_the_interpreter(void **state) {
    (void)state;
    static const uint32_t widths[] = {3, 8, 33, 64};
    bench b = {sp_runner_new(), sp_solver_new(), {1}};
    for (size_t i = 0; i < SP_COUNT_OF(ops); i++)
        for (size_t j = 0; j < SP_COUNT_OF(widths); j++) {
            check_op(&b, "llvm", ops[i], widths[j]);
            check_op(&b, "go", ops[i], widths[j]);
        }
    sp_runner_free(b.runner);
    sp_solver_free(b.solver);
}

static void values_survive_being_bytes(void **state) {
    (void)state;
    static const char *const types[] = {"i12",      "i64", "ptr", "<3 x i5>", "{i8, i24 at=4, ptr}",
                                        "<2 x ptr>"};
    for (size_t i = 0; i < 2 * SP_COUNT_OF(types); i++) {
        char text[128];
        snprintf(text, sizeof text, "ssa 1 llvm %s\nfunc @f(%%v: %s) {\nret\n}\n",
                 i % 2 ? "big" : "little", types[i / 2]);
        sp_module *module = parse_or_fail(text);
        const sp_type *type = func_or_fail(module, "f")->params.at[0]->type;
        sp_terms t = {0};
        sp_symbolic s = {.t = &t, .module = module};
        sp_sym_lane *value = sp_m_unknown(&s, "v", type, 0, NULL);
        for (uint32_t j = 0; j < type->lane_count; j++) {
            value[j].undef = sp_t_var(&t, "undef", value[j].bits->width);
            value[j].poison = sp_t_var(&t, "poison", SP_BOOL);
            if (value[j].provenance)
                value[j].provenance = sp_t_var(&t, "provenance", SP_PROVENANCE_BITS);
        }
        sp_sym_byte *bytes = SP_NEW_ARRAY(&t.arena, sp_sym_byte, type->size);
        for (uint64_t at = 0; at < type->size; at++)
            bytes[at] = sp_sym_byte_of(&s, type, value, at);
        sp_sym_value loaded = sp_sym_from_bytes(&s, type, bytes);
        sp_term same = sp_t_bool(&t, true);
        for (uint32_t j = 0; j < type->lane_count; j++) {
            sp_sym_lane a = value[j], b = loaded[j];
            same = SP_T_ALL(&t, same, sp_t_eq(&t, a.bits, b.bits), sp_t_eq(&t, a.undef, b.undef),
                            sp_t_eq(&t, a.poison, b.poison),
                            a.provenance ? sp_t_eq(&t, a.provenance, b.provenance) : same);
        }
        sp_solver *solver = sp_solver_new();
        sp_query query = {.formula = sp_t_not(&t, same), .deadline = sp_cpu_now() + 60};
        assert_int_equal(sp_solve(solver, &query), SP_UNSAT);
        sp_solver_free(solver);
        sp_terms_free(&t);
        sp_module_free(module);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(pure_ops_agree_with_the_interpreter),
                                       cmocka_unit_test(values_survive_being_bytes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
