// Holds the elaboration against the interpreter, on one program at a time. A program without inputs
// has one outcome, which a function of one line can spell. The kernel must find the two equivalent,
// and must not prove any other outcome.
#include "tests/support/support.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/format.h"
#include "tests/support/oracle.h"

static const double FOR_EACH_OP = 100, CLOSED_PROGRAMS = 1000, OPEN_PROGRAMS = 1000;

typedef struct tally {
    uint32_t outcomes, confirmed;
} tally;

static const char *number(oracle *with, sp_u128 bits) {
    return bits >> 64 ? sp_format(&with->arena, "0x%" PRIx64 "%016" PRIx64, (uint64_t)(bits >> 64),
                                  (uint64_t)bits)
                      : sp_format(&with->arena, "0x%" PRIx64, (uint64_t)bits);
}

// The same file with another body. The parameters stay, and the result's promises go.
static const char *with_body(oracle *with, const char *file, const char *body) {
    const char *result = strstr(strstr(file, "@test"), "-> ") + strlen("-> ");
    return sp_format(&with->arena, "%.*s {\n%s\n}\n", (int)(result + strcspn(result, " ") - file),
                     file, body);
}

static bool texts_are_proved(oracle *with, const char *src, const char *tgt) {
    sp_module *sides[] = {parse_or_fail(src), parse_or_fail(tgt)};
    bool proved = is_proved(with, func_or_fail(sides[0], "test"), func_or_fail(sides[1], "test"),
                            (sp_proof_options){0});
    sp_module_free(sides[0]);
    sp_module_free(sides[1]);
    return proved;
}

// `input` has the values that the program assumes of its parameters.
static void check_outcome(oracle *with, const char *file, const sp_input *input, tally *count) {
    sp_module *module = try_parse(file, &(sp_error){0});
    if (!module)
        return;
    sp_run run = sp_run_func(with->runner, func_or_fail(module, "test"), input,
                             &(sp_run_options){.cautious = true});
    sp_observed result = run.end == SP_RUN_RETURNED ? *run.result : (sp_observed){0};
    sp_module_free(module);
    const char *value = sp_format(&with->arena, "ret %s", number(with, result.bits));
    const char *other = sp_format(&with->arena, "ret %s", number(with, result.bits ^ 1));
    const char *outcome = run.end != SP_RUN_RETURNED ? "unreachable"
                          : result.poison            ? "ret poison"
                                                     : value;
    bool is_certain = run.end == SP_RUN_RETURNED && (result.poison || !result.unknown);
    const char *const bodies[] = {"unreachable", "ret poison", "ret undef", value, other};
    attack how = {.solver = input->args.count};
    for (size_t i = 0; i < SP_COUNT_OF(bodies); i++) {
        const char *line = with_body(with, file, bodies[i]);
        how.is_wrong = is_certain && bodies[i] != outcome && (!result.poison || !i);
        attack_texts(with, file, line, how);
        how.is_wrong = false;
        if (i && !input->args.count)
            attack_texts(with, line, file, how);
    }
    if (!is_certain && (run.end != SP_RUN_UNDEFINED || strstr(file, "undef")))
        return;
    const char *line = with_body(with, file, outcome);
    bool confirmed = texts_are_proved(with, file, line);
    count->outcomes++;
    count->confirmed += confirmed;
}

static sp_u128 edge_value(sp_random *random, uint32_t width) {
    sp_u128 top = (sp_u128)1 << (width - 1), any = sp_random_next(random);
    const sp_u128 values[] = {0,       1,     2,         ~(sp_u128)0, ~(sp_u128)1, top,
                              top - 1, width, width - 1, any % width, any * any,   top / 2};
    return values[sp_random_below(random, SP_COUNT_OF(values))] & (top | (top - 1));
}

static const char *flags_of(oracle *with, sp_op op) {
    static const char *const names[] = {"nsw",  "nuw",      "exact",  "disjoint",
                                        "nneg", "samesign", "nonzero"};
    const char *text = "";
    for (uint32_t i = 0; i < SP_COUNT_OF(names); i++)
        if (sp_ops[op].flags >> i & 1 && sp_random_percent(&with->random, 50))
            text = sp_format(&with->arena, "%s %s", text, names[i]);
    return text;
}

#define ONE_OF(random, type, ...)                                                                  \
    ((type[]){__VA_ARGS__})[sp_random_below(random, SP_COUNT_OF(((type[]){__VA_ARGS__})))]

// With `assumed`, operands are parameters that the function assumes to have their values, so that
// the op reaches the solver and is not folded.
static const char *kind_of(sp_random *random, sp_op op) {
    if (op == SP_OP_CMP)
        return ONE_OF(random, const char *, "eq ", "ne ", "ult ", "ule ", "ugt ", "uge ", "slt ",
                      "sle ", "sgt ", "sge ");
    if (op == SP_OP_OVERFLOWS)
        return ONE_OF(random, const char *, "uadd ", "sadd ", "usub ", "ssub ", "umul ", "smul ");
    return "";
}

static void check_op(oracle *with, sp_op op, bool assumed, tally *count) {
    sp_arena *arena = &with->arena;
    sp_random *random = &with->random;
    uint32_t width = assumed ? ONE_OF(random, uint32_t, 3, 8, 16)
                             : ONE_OF(random, uint32_t, 1, 3, 8, 16, 32, 64, 65, 128);
    uint32_t result_width = sp_ops[op].result == 'C'               ? 1
                            : op == SP_OP_ZEXT || op == SP_OP_SEXT ? width + 5
                            : op == SP_OP_TRUNC                    ? width / 2 + 1
                                                                   : width;
    const char *params = "", *body = "", *operands = "";
    sp_input input = {0};
    for (uint32_t i = 0; sp_ops[op].operands[i]; i++) {
        uint32_t bits = sp_ops[op].operands[i] == 'm' ? 1 : width,
                 kind = sp_random_below(random, 16);
        sp_u128 value = edge_value(random, bits);
        const char *text = number(with, value);
        if (assumed) {
            params =
                sp_format(arena, "%s%s%%a%u: i%u [noundef range=(%s:%s)]", params, i ? ", " : "", i,
                          bits, text, number(with, (value + 1) & ((1U << bits) - 1)));
            SP_PUSH(arena, input.args, (sp_input_lane){.bits = value});
        } else if (kind == 2) {
            body = sp_format(arena, "%s%%a%u: i%u = and undef, %s\n", body, i, bits, text);
        } else {
            body = sp_format(arena, "%s%%a%u: i%u = copy %s\n", body, i, bits,
                             kind > 2 ? text
                             : kind   ? "undef"
                                      : "poison");
        }
        operands = sp_format(arena, "%s%s%%a%u", operands, i ? ", " : "", i);
    }
    const char *kind = kind_of(random, op);
    if (result_width <= 128)
        check_outcome(with,
                      sp_format(arena,
                                "func @test(%s) -> i%u {\n%s%%r: i%u = %s %s%s%s\nret %%r\n}\n",
                                params, result_width, body, result_width, sp_ops[op].name, kind,
                                operands, flags_of(with, op)),
                      &input, count);
    sp_arena_free(arena);
}

static void each_op_gives_what_the_interpreter_gives(void **state) {
    oracle *with = *state;
    for (sp_op op = SP_OP_ADD; op <= SP_OP_TRUNC; op++) {
        tally count = {0};
        for (uint32_t i = 0; i < FOR_EACH_OP * with->scale; i++)
            check_op(with, op, i % 50 == 0, &count);
        if (count.outcomes < FOR_EACH_OP / 4 || count.confirmed < count.outcomes)
            fail_msg("%s: %u of %u outcomes are proved", sp_ops[op].name, count.confirmed,
                     count.outcomes);
    }
}

static const char *program(oracle *with, const char *rule) {
    draft made = draft_file(with, rule, sp_random_next(&with->random), '-', 0);
    return text_of(&made);
}

static void memory_holds_what_the_interpreter_finds(void **state) {
    oracle *with = *state;
    tally count = {0};
    for (uint32_t i = 0; i < CLOSED_PROGRAMS * with->scale; i++) {
        check_outcome(with, program(with, "$Closed"), &(sp_input){0}, &count);
        sp_arena_free(&with->arena);
    }
    // The kernel need not see all that is undefined, nor fold every read.
    printf("# %u of %u outcomes are proved\n", count.confirmed, count.outcomes);
    assert_true(count.outcomes > CLOSED_PROGRAMS / 8 && count.confirmed > count.outcomes / 2);
}

// Were the elaboration to assume too much of src, the exit would seem out of reach.
static void a_program_that_returns_is_not_taken_to_be_undefined(void **state) {
    oracle *with = *state;
    for (uint32_t i = 0; i < OPEN_PROGRAMS * with->scale; i++) {
        const char *file = program(with, "$Pair"), *exit = file;
        for (const char *next; (next = strstr(exit + 1, "\nret "));)
            exit = next;
        attack_texts(with, file,
                     sp_format(&with->arena, "%.*s\nunreachable\n}\n", (int)(exit - file), file),
                     (attack){.solver = i % 32 == 0});
        sp_arena_free(&with->arena);
    }
    assert_true(with->refuted > OPEN_PROGRAMS / 5);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        ORACLE_TEST(each_op_gives_what_the_interpreter_gives),
        ORACLE_TEST(memory_holds_what_the_interpreter_finds),
        ORACLE_TEST(a_program_that_returns_is_not_taken_to_be_undefined),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
