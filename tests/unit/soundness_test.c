// Wrong pairs by the thousand, which the kernel must not prove however the search behaves.
#include "tests/support/support.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/format.h"
#include "core/text/text.h"
#include "tests/support/oracle.h"
#include "tests/support/pairs.h"
#include "tests/support/twins.h"

static const double REWRITES = 5000, MUTANTS = 500, VARIANTS = 5;
enum { MARGIN = 3 };

static void no_wrong_rewrite_is_proved(void **state) {
    oracle *with = *state;
    for (uint32_t i = 0; i < REWRITES * with->scale; i++) {
        const char *texts[2];
        draft_pair(with, "$Pair", texts);
        attack_texts(with, texts[0], texts[1],
                     (attack){.thorough = i % 8 == 0, .solver = i % 100 == 1, .mischief = 4});
        sp_arena_free(&with->arena);
    }
    assert_true(with->refuted > REWRITES * with->scale / 5);
}

static void no_damaged_certificate_proves_a_wrong_mutant(void **state) {
    oracle *with = *state;
    sp_gen_settings settings = {.size = 4, .required = SP_WITH(BRANCHES)};
    pair_source source = open_pairs(settings, sp_random_next(&with->random), false);
    for (uint32_t i = 0; i < MUTANTS * with->scale; i++) {
        pair made = make_pair(&source, i);
        const char *why;
        if (!made.right &&
            is_wrongly_proved(
                with, made.before, made.after,
                (attack){.thorough = i % 8 == 0, .solver = i % 100 == 1, .mischief = 6}, &why))
            report_wrong_proof(with, why, func_text(made.before), func_text(made.after));
        free_pair(&made);
        sp_arena_free(&with->arena);
    }
    close_pairs(&source);
    assert_true(with->refuted > MUTANTS * with->scale / 5);
}

// What is added to both sides of a twin. Each of the first three counts from the function's header.
typedef struct addition {
    size_t ahead_of;  // the line that gets an `Aside`; 0 for none
    uint32_t pointer; // the pointer parameter that gets a promise; 0 for none
    const char *op;   // those that get the `suffix`, or "(" for the function itself; may be NULL
    const char *suffix;
    uint64_t seed;
} addition;

static void add_string(draft *to, const char *text) {
    add_text(to, text, strlen(text));
}

static void add_header(draft *to, const char *line, addition more) {
    add_string(to, twin_declarations);
    add_string(to, "func @test(");
    if (more.ahead_of)
        add_string(to, line[1] == ')' ? "%way: i1 [noundef], %turns: i64"
                                      : "%way: i1 [noundef], %turns: i64, ");
    const char *rest = line + 1, *end = rest;
    for (uint32_t i = 0; end && i < more.pointer; i++)
        end = (end = strstr(end, ": ptr")) ? end + strlen(": ptr") : NULL;
    if (more.pointer && end) {
        bool has_some = !strncmp(end, " [", 2);
        add_text(to, rest, (size_t)(end - rest));
        add_derived(to, has_some ? " [$PointerPromise " : " [$PointerPromise]", more.seed);
        rest = has_some ? end + 2 : end;
    }
    add_string(to, rest);
}

static const char *variant(oracle *with, const twins *both, char twin, char side, addition more) {
    draft to = {&with->programs, &with->arena, .side = side};
    bool begun = false;
    for (size_t i = 0; i < both->count; i++) {
        const char *margin = both->lines[i], *line = margin + MARGIN;
        if (begun && i == more.ahead_of)
            add_derived(&to, "$Aside", more.seed);
        if ((margin[0] != ' ' && margin[0] != side) || (margin[1] != ' ' && margin[1] != twin))
            continue;
        bool is_header = *line == '(' && !begun;
        if (is_header)
            add_header(&to, line, more);
        else
            add_string(&to, line);
        if (more.op && (*more.op == '(') == is_header && strstr(line, more.op))
            add_derived(&to, more.suffix, more.seed);
        add_string(&to, is_header ? " {\nentry:\n" : "\n");
        begun |= is_header;
    }
    add_string(&to, "}\n");
    return text_of(&to);
}

static addition draw_addition(sp_random *random, const twins *both) {
    static const char *const suffixes[][2] = {{"(", "$Promises"},    {"(", " $Effect"},
                                              {"call ", " $Effect"}, {"call ", "$Effects"},
                                              {"load ", "$Access"},  {"store ", "$Access"}};
    addition more = {.seed = sp_random_next(random)};
    if (sp_random_percent(random, 60))
        more.ahead_of = 1 + sp_random_below(random, (uint32_t)both->count - 1);
    if (!more.ahead_of || sp_random_percent(random, 20))
        more.pointer = 1 + sp_random_percent(random, 30);
    if (sp_random_percent(random, 40)) {
        const char *const *row = suffixes[sp_random_below(random, SP_COUNT_OF(suffixes))];
        more.op = row[0];
        more.suffix = row[1];
    }
    return more;
}

static void attack_variant(oracle *with, const twins *both, addition more, attack how) {
    attack_texts(with, variant(with, both, 'w', '-', more), variant(with, both, 'w', '+', more),
                 how);
    sp_arena_free(&with->arena);
}

static void attack_each_twin(oracle *with, void (*attack_one)(oracle *, const twins *)) {
    glob_t files;
    assert_int_equal(glob("tests/cases/*/*.twins", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        FILE *in = open_twins(files.gl_pathv[i]);
        for (twins both; read_twins(in, &both);)
            attack_one(with, &both);
        fclose(in);
    }
    globfree(&files);
    assert_true(with->refuted > 100);
}

static void damage_certificates(oracle *with, const twins *both) {
    attack_variant(
        with, both, (addition){0},
        (attack){.thorough = true,
                 .solver = sp_random_percent(&with->random, (uint32_t)(10 * with->scale)),
                 .mischief = (uint32_t)(24 * with->scale),
                 .is_wrong = true});
}

static void no_damaged_certificate_proves_a_wrong_twin(void **state) {
    attack_each_twin(*state, damage_certificates);
}

// An addition can make the pair right, so only a run shows that a proof is wrong.
static void add_to_twin(oracle *with, const twins *both) {
    for (uint32_t i = 0; i < VARIANTS * with->scale; i++)
        attack_variant(with, both, draw_addition(&with->random, both),
                       (attack){.thorough = i % 4 == 3,
                                .solver = sp_random_percent(&with->random, 2),
                                .mischief = 4});
}

static void no_attribute_or_diamond_makes_a_wrong_twin_proved(void **state) {
    attack_each_twin(*state, add_to_twin);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        ORACLE_TEST(no_damaged_certificate_proves_a_wrong_twin),
        ORACLE_TEST(no_attribute_or_diamond_makes_a_wrong_twin_proved),
        ORACLE_TEST(no_wrong_rewrite_is_proved),
        ORACLE_TEST(no_damaged_certificate_proves_a_wrong_mutant),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
