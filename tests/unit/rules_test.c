// The rule language, and that the prover's two encodings mean what the evaluator does.
#include <string.h>

#include "core/base/clock.h"
#include "tests/support/support.h"
#include "verify/rules/encode.h"
#include "verify/rules/integers.h"
#include "verify/smt/solver.h"

static bool evaluate(const char *text, uint64_t argument, uint64_t *result, sp_error *error) {
    sp_rulebook book = {0};
    sp_expansion expansion = {.language = &book, .arena = &book.arena};
    sp_meaning meaning;
    bool read = sp_rulebook_read(&book, (sp_rule_text){"test.rules", text}, error) &&
                sp_expand(&expansion, sp_rulebook_find(&book, "f"), &meaning, error);
    if (read)
        *result = sp_expr_value(meaning.words[0],
                                (const void *const[]){&(sp_machine_facts){.mask = 255}, &argument});
    sp_arena_free(&book.arena);
    return read;
}

static void expressions_have_their_values(void **state) {
    static const struct {
        const char *text;
        int64_t value; // where x is 6
    } cases[] = {
        {"let f(x) = x - 2 - 1;", 3},
        {"let f(x) = x & 3 == 2;", 1},
        {"let f(x) = 1 << x + 1 | 1;", 129},
        {"let f(x) = -x < 0 && -x >> 63 == 1;", 1},
        {"let f(x) = x << 64 | x >> -1;", 0},
        {"let f(x) = x > 6 -> false;", 1},
        {"let f(x) = x == 1 ? 10 : x >= 6 ? 20 : 30;", 20},
        {"let f(x) = machine.mask ^ x; # a comment", 249},
        {"let twice(a) = a + a; let f(x) = twice(twice(x));", 24},
        {"let f(x) = op{to.size: x, to.offset: 1}{to.offset: 2}.to.size;", 6},
        {"let f(x) = (x ? range{lo: 1} : range{lo: 2}).lo;", 1},
        {"condition f(x) { a: x; }", 1},
        {"condition f(x) { a: x; prefer b: x < 6; }", 0},
        {"ops s = ADD, SUB; table t(o: op) { s, MUL: 1; else: 2; }"
         "let f(x) = t(op{code: SUB}) + t(op{code: LOAD}) + t(op{code: -1});",
         5},
    };
    (void)state;
    for (size_t i = 0; i < SP_COUNT_OF(cases); i++) {
        uint64_t value = 0;
        sp_error error = {0};
        if (!evaluate(cases[i].text, 6, &value, &error) || (int64_t)value != cases[i].value)
            fail_msg("%s gives %lld %s", cases[i].text, (long long)value, error.cause);
    }
}

static void mistakes_name_their_line_and_cause(void **state) {
    static const char *const cases[][2] = {
        {"\nlet f(x) = y;", "nothing of this name"},
        {"\nlet f(x) = x +;", "expected a name"},
        {"\nlet f(x) = x x;", "expected `;`"},
        {"\nlet f(x) = x", "expected `;`"},
        {"\nlet f(x) = 12ab;", "cannot read"},
        {"\nlet f(x) = \"open;", "cannot read"},
        {"\nlet f(x) = f(x);", "may not use itself"},
        {"\nlet f(x) = x.size;", "no such field"},
        {"\nlet f(x) = op + 1;", "a record is not a word"},
        {"\nlet f(x) = op{to: 1}.id;", "another type"},
        {"\nlet f(x) = x ? op : place;", "differ in type"},
        {"\nlet f(x: thing) = 1;", "a record of facts.def"},
        {"let g(p: place) = 1;\nlet f(x) = g(x);", "another type"},
        {"let f(x) = 1;\nlet f(x) = 2;", "a new name"},
        {"\nunknown g = word; let f(x) = g;", "only a proof"},
        {"\ntable f(o: op) { ADD: 1; }", "no `else`"},
        {"\ntable f(o: op) { ADD: 1; ADD: 2; else: 0; }", "two rows"},
        {"\ntable f(x) { else: 0; }", "first parameter"},
        {"\ncondition f(x) { x; }", "expected `:`"},
        {"\nrule f;", "a declaration"},
    };
    (void)state;
    for (size_t i = 0; i < SP_COUNT_OF(cases); i++) {
        sp_error error;
        assert_false(evaluate(cases[i][0], 0, &(uint64_t){0}, &error));
        assert_contains(error.cause, cases[i][1]);
        assert_int_equal(error.line, 2);
    }
}

// Small numbers and the edges of each width, which are where encodings go wrong.
static uint64_t awkward_word(uint64_t *seed) {
    static const uint32_t edges[] = {0, 0, 0, 3, 6, 15, 16, 31, 32, 63};
    uint64_t bits = *seed = sp_hash_mix(*seed, 1);
    uint64_t word = ((uint64_t)1 << edges[(bits >> 8) % SP_COUNT_OF(edges)]) + (bits >> 20) % 5 - 2;
    return bits % 16 == 0 ? bits : bits % 16 < 4 ? -word : word;
}

static uint64_t evaluated(sp_expr_kind kind, uint64_t a, uint64_t b) {
    sp_arena arena = {0};
    sp_expr *expr = sp_alloc(&arena, 1, sizeof *expr + 2 * sizeof(sp_expr *));
    expr->kind = kind;
    expr->operands[0] = &(sp_expr){.kind = SP_X_CONST, .value = a};
    expr->operands[1] = &(sp_expr){.kind = SP_X_CONST, .value = b};
    uint64_t value = sp_expr_value(expr, NULL);
    sp_arena_free(&arena);
    return value;
}

// The first operand is a variable that is pinned to its value, so that nothing is folded.
static void integers_wrap_as_words_do(void **state) {
    sp_solver *solver = sp_solver_new();
    uint64_t seed = 1;
    (void)state;
    for (sp_expr_kind kind = SP_X_EQ; kind <= SP_X_SHR; kind++) {
        sp_terms t = {0};
        sp_term pinned = sp_t_bool(&t, true), right = pinned;
        for (int trial = 0; trial < 60; trial++) {
            int64_t a = (int64_t)awkward_word(&seed), b = (int64_t)awkward_word(&seed);
            int64_t expected = (int64_t)evaluated(kind, (uint64_t)a, (uint64_t)b);
            sp_term x = sp_t_var(&t, "x", SP_INTEGER);
            sp_term result = sp_on_integers(&t, kind, x, sp_integer(&t, b));
            pinned = sp_t_and(&t, pinned, sp_on_integers(&t, SP_X_EQ, x, sp_integer(&t, a)));
            right = sp_t_and(&t, right,
                             result->width ? sp_integer_between(&t, result, expected, expected)
                                           : sp_t_eq(&t, result, sp_t_bool(&t, expected)));
        }
        sp_query query = {.formula = sp_t_and(&t, pinned, right), .deadline = sp_cpu_now() + 300};
        assert_int_equal(sp_solve(solver, &query), SP_SAT);
        sp_terms_free(&t);
    }
    sp_solver_free(solver);
}

enum { MAX_WORDS = 64 };

static void give_inputs(sp_encoder *e, const sp_expr *expr, uint64_t records[][MAX_WORDS],
                        uint64_t *seed) {
    for (uint32_t i = 0; i < expr->count; i++)
        if (expr->operands[i])
            give_inputs(e, expr->operands[i], records, seed);
    if (expr->kind != SP_X_INPUT || sp_map_get(&e->by_name, expr->name, strlen(expr->name)))
        return;
    uint64_t word = awkward_word(seed);
    word = expr->is_flag                 ? *seed >> 40 & 1
           : strstr(expr->name, ".code") ? *seed % SP_OP_COUNT
                                         : word;
    records[expr->argument][expr->value] = word;
    *sp_map_slot(&e->terms.arena, &e->by_name, expr->name, strlen(expr->name)) =
        (void *)(expr->is_flag ? sp_t_bool(&e->terms, word)
                 : e->integers ? sp_integer(&e->terms, (int64_t)word)
                               : sp_t_const(&e->terms, 64, word));
}

static void assert_encoded_as_evaluated(const sp_expr *expr, bool integers, uint64_t *seed) {
    uint64_t records[SP_MAX_PARAMS + 1][MAX_WORDS] = {{0}};
    const void *arguments[SP_MAX_PARAMS + 1];
    sp_encoder encoder = {.integers = integers};
    for (uint32_t i = 0; i <= SP_MAX_PARAMS; i++)
        arguments[i] = records[i];
    give_inputs(&encoder, expr, records, seed);
    sp_term term = sp_encode(&encoder, expr);
    assert_true(sp_t_is_const(term));
    assert_int_equal((uint64_t)term->value, sp_expr_value(expr, arguments));
    sp_encoder_free(&encoder);
}

static void each_definition_is_encoded_as_it_is_evaluated(void **state) {
    sp_definitions definitions = {0};
    sp_rulebook *book = &definitions.language;
    sp_error error;
    uint64_t seed = 2;
    (void)state;
    assert_true(sp_definitions_read(&definitions, &error));
    for (sp_definition each = 0; each < SP_DEFINITION_COUNT; each++) {
        sp_expansion expansion = {.language = book, .arena = &book->arena, .for_proof = true};
        sp_meaning meaning;
        assert_true(sp_expand(&expansion, sp_rulebook_find(book, sp_definition_name(each)),
                              &meaning, &error));
        for (uint32_t trial = 0; trial < 200; trial++)
            assert_encoded_as_evaluated(
                meaning.words[trial / 2 % (meaning.type ? meaning.type->size : 1)], trial % 2,
                &seed);
    }
    sp_arena_free(&book->arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_have_their_values),
        cmocka_unit_test(mistakes_name_their_line_and_cause),
        cmocka_unit_test(integers_wrap_as_words_do),
        cmocka_unit_test(each_definition_is_encoded_as_it_is_evaluated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
