// Each way in which the paired prover proves, beside a wrong twin that it must leave alone and the
// checker must refute. tests/cases/README.md gives the format of the cases.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "tests/support/support.h"
#include "verify/check.h"
#include "verify/paired/paired.h"

enum { MOST_LINES = 64, LONGEST_LINE = 256, MARGIN = 3, SECONDS = 60 };

static const char declarations[] = "global @f function\nglobal @g function\n"
                                   "global @data size=8 align=8\nglobal @flag size=4 align=4\n"
                                   "global @sevens constant size=4 data=\"07070707\"\n"
                                   "alias !0 \"root\"\nalias !1 \"a\" (!0)\nalias !2 \"b\" (!0)\n";

typedef struct twins {
    char name[LONGEST_LINE];
    char lines[MOST_LINES][LONGEST_LINE];
    size_t count;
} twins;

static sp_module *module_of(const twins *both, char twin, char side) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    bool begun = false;
    for (size_t i = 0; i < both->count; i++) {
        const char *line = both->lines[i];
        if ((line[0] != ' ' && line[0] != side) || (line[1] != ' ' && line[1] != twin))
            continue;
        if (line[MARGIN] == '(' && !begun)
            fprintf(out, "%sfunc @test%s {\nentry:\n", declarations, line + MARGIN);
        else
            fprintf(out, "%s\n", line + MARGIN);
        begun |= line[MARGIN] == '(';
    }
    fputs("}\n", out);
    fclose(out);
    sp_module *module = parse_or_fail(text);
    free(text);
    return module;
}

static bool behaves(const twins *both, char twin, sp_solver *solver, sp_checker *checker) {
    sp_module *modules[] = {module_of(both, twin, '-'), module_of(both, twin, '+')};
    sp_func *before = func_or_fail(modules[0], "test"), *after = func_or_fail(modules[1], "test");
    bool right = twin == 'r', as_expected = true;
    for (int thorough = 0; thorough < 2; thorough++) {
        sp_paired_options options = {sp_now() + SECONDS, .thorough = thorough};
        sp_paired_result paired = sp_paired_prove(solver, before, after, &options);
        if (paired.proved != right)
            print_error("%s (%c): %s\n", both->name, twin, right ? paired.reason : "proved");
        as_expected &= paired.proved == right;
    }
    sp_result result = sp_check(checker, before, after, &(sp_check_options){.timeout = SECONDS});
    if (result.verdict != (right ? SP_PROVED : SP_REFUTED)) {
        print_error("%s (%c): %s: %s\n", both->name, twin, sp_verdict_name(result.verdict),
                    result.reason);
        as_expected = false;
    }
    sp_result_free(&result);
    sp_module_free(modules[0]);
    sp_module_free(modules[1]);
    return as_expected;
}

// False at the end of the file.
static bool read_twins(FILE *in, twins *both) {
    if (!fgets(both->name, sizeof both->name, in))
        return false;
    both->name[strcspn(both->name, "\n")] = 0;
    for (both->count = 0; fgets(both->lines[both->count], LONGEST_LINE, in); both->count++) {
        char *line = both->lines[both->count];
        line[strcspn(line, "\n")] = 0;
        if (!line[0])
            break;
        assert_true(strlen(line) > MARGIN && both->count + 1 < MOST_LINES);
    }
    return true;
}

static void run_file(void **state) {
    FILE *in = fopen(*state, "r");
    assert_non_null(in);
    sp_solver *solver = sp_solver_new();
    sp_checker *checker = sp_checker_new();
    twins both;
    size_t count = 0, faults = 0;
    for (; read_twins(in, &both); count++)
        for (const char *twin = "rw"; *twin; twin++)
            faults += !behaves(&both, *twin, solver, checker);
    sp_checker_free(checker);
    sp_solver_free(solver);
    fclose(in);
    assert_true(count > 0);
    assert_int_equal(faults, 0);
}

#define TWINS(name) {name, run_file, NULL, NULL, (char[]){"tests/cases/paired/" name ".twins"}}

int main(void) {
    const struct CMUnitTest tests[] = {TWINS("dead-stores"), TWINS("same-bytes"), TWINS("new-ops"),
                                       TWINS("redirects"), TWINS("control-flow")};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
