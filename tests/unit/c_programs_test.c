// Generated C: that it is defined, even once lines are taken out, and what running it shows.
#include <stdlib.h>
#include <string.h>

#include "bridge/c/generate/generate.h"
#include "bridge/c/program.h"
#include "bridge/c/run.h"
#include "bridge/system/child.h"
#include "bridge/system/disk.h"
#include "core/base/clock.h"
#include "core/base/random.h"
#include "fuzz/reduce/lines.h"
#include "tests/support/support.h"

static const sp_c_compiler gcc = {"gcc", (const char *const[]){"-O2"}, 1};

// NULL where it fails. The script has a folder of its own.
static const char *shell(sp_arena *arena, const char *script, const char *input) {
    const char *whole =
        sp_format(arena, "d=$(mktemp -d) && trap 'rm -rf \"$d\"' EXIT && cd \"$d\" && %s", script);
    sp_child_result ran = sp_child_run(&(sp_child){(const char *const[]){"sh", "-c", whole, NULL},
                                                   .input = input, strlen(input), .timeout = 300});
    const char *output = sp_strdup(arena, ran.output);
    free(ran.output);
    return ran.end == SP_CHILD_EXITED && !ran.code ? output : NULL;
}

static const char *output_of(sp_arena *arena, const char *compiler, const char *program) {
    // Clang has only the one byte order.
    const char *output = shell(arena,
                               sp_format(arena,
                                         "sed s/big-endian/little-endian/ | %s -w -x c - && "
                                         "ASAN_OPTIONS=detect_leaks=0 ./a.out",
                                         compiler),
                               program);
    if (!output)
        fail_msg("the program fails under %s", compiler);
    return output;
}

static uint32_t count_lines(const char *text) {
    uint32_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

// The two builds fill unset locals differently, so reading one would show.
static void assert_defined(sp_arena *arena, const char *const *parts, uint32_t count) {
    enum { INPUTS = 4 };
    if (!shell(arena, "command -v clang-22", ""))
        skip();
    const char *program = sp_c_program_text(arena, &(sp_c_program){parts, count, .inputs = INPUTS});
    const char *checked =
        output_of(arena, "gcc -fsanitize=address,undefined -fno-sanitize-recover=all", program);
    assert_int_equal(count_lines(checked), count * INPUTS);
    assert_string_equal(checked, output_of(arena,
                                           "clang-22 -ftrivial-auto-var-init=pattern "
                                           "-fsanitize=undefined -fsanitize-trap=undefined",
                                           program));
}

static void programs_are_defined(void **state) {
    (void)state;
    sp_arena arena = {0};
    const char *parts[250];
    for (uint32_t i = 0; i < SP_COUNT_OF(parts); i++)
        parts[i] = sp_c_generate(&arena, 1, i);
    assert_defined(&arena, parts, SP_COUNT_OF(parts));
    sp_arena_free(&arena);
}

typedef struct cutter {
    sp_arena *arena;
    sp_random random;
    uint32_t tries;
} cutter;

static bool compiles_by_chance(void *context, const char *part) {
    cutter *c = context;
    const char *program = sp_c_assemble(c->arena, &part, 1);
    if (strstr(program, "#error") || !sp_random_percent(&c->random, 15) || !c->tries)
        return false;
    c->tries--;
    return shell(c->arena, "gcc -w -fsyntax-only -x c -", program);
}

static void what_a_reducer_leaves_is_defined(void **state) {
    (void)state;
    sp_arena arena = {0};
    const char *parts[80];
    uint32_t shortened = 0;
    for (uint32_t i = 0; i < SP_COUNT_OF(parts); i++) {
        const char *whole = sp_c_generate(&arena, 2, i);
        char *cut =
            sp_reduce_lines(whole, &(sp_text_oracle){compiles_by_chance, &(cutter){&arena, {i}, 3},
                                                     .deadline = sp_now() + 600});
        parts[i] = sp_strdup(&arena, cut);
        shortened += strlen(cut) < strlen(whole);
        free(cut);
    }
    assert_in_range(shortened, SP_COUNT_OF(parts) / 2, SP_COUNT_OF(parts));
    assert_defined(&arena, parts, SP_COUNT_OF(parts));
    sp_arena_free(&arena);
}

static void any_line_may_be_lost(void **state) {
    (void)state;
    uint32_t refused = 0;
    for (uint64_t i = 0; i < 300; i++) {
        sp_arena arena = {0};
        char *part = sp_strdup(&arena, sp_c_generate(&arena, 3, i));
        for (char *line = part; *line; line = strchr(line, '\n') + 1) {
            const char *cut =
                sp_format(&arena, "%.*s%s", (int)(line - part), part, strchr(line, '\n') + 1);
            refused += strstr(sp_c_program_text(&arena, &(sp_c_program){&cut, 1, .inputs = 1}),
                              "#error") != NULL;
        }
        sp_arena_free(&arena);
    }
    assert_in_range(refused, 100, 3000);
}

static void a_seed_and_an_aim_decide_the_part(void **state) {
    (void)state;
    sp_arena arena = {0};
    uint32_t plain = 0, aimed = 0;
    assert_string_not_equal(sp_c_generate(&arena, 1, 0), sp_c_generate(&arena, 2, 0));
    for (uint64_t i = 0; i < 500; i++) {
        const char *part = sp_c_generate(&arena, 1, i);
        assert_string_equal(part, sp_c_generate_for(&arena, "str,,unknown", 1, i));
        plain += strstr(part, "strlen") != NULL;
        aimed += strstr(sp_c_generate_for(&arena, "sink,strlen", 1, i), "strlen") != NULL;
    }
    assert_true(plain && 2 * aimed > 3 * plain);
    sp_arena_free(&arena);
}

static void each_function_names_its_part(void **state) {
    (void)state;
    sp_arena arena = {0};
    const char *parts[100];
    for (uint32_t i = 0; i < SP_COUNT_OF(parts); i++)
        parts[i] = sp_c_generate(&arena, 4, i);
    char *names =
        (char *)shell(&arena, "gcc -w -c -x c - -o a.o && nm -n a.o | sed -n 's/.* [tT] //p'",
                      sp_c_assemble(&arena, parts, SP_COUNT_OF(parts)));
    uint32_t part = 0, helpers = 0;
    for (const char *name; (name = strsep(&names, "\n")) && *name; part += *name == 'f') {
        assert_int_equal(sp_c_part_of(name), part);
        helpers += *name != 'f';
    }
    assert_int_equal(part, SP_COUNT_OF(parts));
    assert_int_not_equal(helpers, 0);
    assert_int_equal(sp_c_part_of("help3_12.constprop.0.isra.0"), 12);
    assert_int_equal(sp_c_part_of("help3.part.0"), 0);
    assert_int_equal(sp_c_part_of("f"), 0);
    assert_int_equal(sp_c_part_of("fflush"), UINT32_MAX);
    assert_int_equal(sp_c_part_of("main_3"), UINT32_MAX);
    sp_arena_free(&arena);
}

static void a_call_is_printed_as_bytes(void **state) {
    (void)state;
    sp_arena arena = {0};
    const char *part = "@pointer unsigned char p[2]\nr += p[0] + x;\np[1] = 0xab;\n";
    const char *program = sp_c_program_text(&arena, &(sp_c_program){&part, 1, 5, 1, true});
    json_t *call = json_loads(output_of(&arena, "gcc", program), 0, NULL);
    const char *object, *x, *result;
    json_t *before, *after;
    int offset;
    assert_int_equal(json_unpack(call, "{s[{ss si} s] so so ss}", "arguments", "object", &object,
                                 "offset", &offset, &x, "before", &before, "after", &after,
                                 "result", &result),
                     0);
    const char *first = sp_strndup(&arena, sp_json_member(before, object) + 2 * offset, 2);
    assert_int_equal(strtoull(result, NULL, 16), strtoull(first, NULL, 16) + strtoull(x, NULL, 16));
    assert_memory_equal(sp_json_member(after, object) + 2 * offset + 2, "ab", 2);
    json_decref(call);
    sp_arena_free(&arena);
}

// Optimizing adds the statement, as a fault might.
static sp_shown_run run_with(sp_arena *arena, const char *always, const char *optimized) {
    return sp_c_run_both(arena, &gcc,
                         sp_format(arena,
                                   "#include <stdio.h>\nint main(int n, char **v) {\n%s\n#ifdef "
                                   "__OPTIMIZE__\n%s\n#endif\n}\n",
                                   always, optimized));
}

static void running_compares_output_and_ending(void **state) {
    (void)state;
    sp_arena arena = {0};
    sp_shown_run shown = run_with(&arena, "puts(\"a\");", "");
    assert_true(!shown.obstacle && !shown.differ);
    shown = run_with(&arena, "puts(\"a\");", "puts(\"b\"); return 3;");
    assert_true(shown.differ);
    assert_string_equal(shown.plain, "a\n");
    assert_string_equal(shown.optimized, "a\nb\n(exit status 3)\n");
    assert_contains(run_with(&arena, "", "__builtin_abort();").optimized, "(signal 6)");
    assert_contains(run_with(&arena, "nonsense", "").obstacle, "does not build");
    assert_contains(run_with(&arena, "n += 2147483647;", "return 1;").obstacle,
                    "signed integer overflow");
    shown = run_with(&arena, "char *p = __builtin_malloc(1); p[n] = 0;", "return 1;");
    assert_false(shown.differ);
    assert_contains(shown.obstacle, "heap-buffer-overflow");
    sp_arena_free(&arena);
}

static void completing_picks_an_input_that_shows_the_fault(void **state) {
    (void)state;
    sp_arena arena = {0};
    const char *reduced = "#ifdef __OPTIMIZE__\nr += i == 2 && n == 3;\n#endif\n", *input = reduced;
    sp_c_complete(&arena, &gcc, &reduced, &input);
    assert_contains(reduced, "try(2, 3);");
    assert_string_equal(sp_c_run_both(&arena, &gcc, reduced).optimized, "f: 1\n");
    sp_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs_are_defined),
        cmocka_unit_test(what_a_reducer_leaves_is_defined),
        cmocka_unit_test(any_line_may_be_lost),
        cmocka_unit_test(a_seed_and_an_aim_decide_the_part),
        cmocka_unit_test(each_function_names_its_part),
        cmocka_unit_test(a_call_is_printed_as_bytes),
        cmocka_unit_test(running_compares_output_and_ending),
        cmocka_unit_test(completing_picks_an_input_that_shows_the_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
