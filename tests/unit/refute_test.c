// Search and replay: each wrong pair beside a right twin that a careless interpreter would refute.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/random.h"
#include "results/counterexample.h"
#include "tests/support/pairs.h"
#include "tests/support/support.h"

enum { RUNS = 600 };

static const char header[] = "global @f function external\nglobal @g function external\n"
                             "global @own function\nglobal @puts function external\n"
                             "global @printf function external\nglobal @s constant size=3 "
                             "data=\"610a00\"\nglobal @v size=4 align=4\n";

typedef struct twins {
    const char *signature, *before, *wrong, *right;
    sp_difference kind;
} twins;

#define QUIET "nounwind willreturn argmemonly"
#define TEMP "%t = local size=4\n"
#define TEMP_POINTER "%t = local size=8\nstore %t, @f\n"
#define WRITES_RESULT "%r: ptr = call @f, %t [keeps_no_write]\nstore %t, i8 1\nstore %r, i8 2\n"
#define MONOTONIC "%m: i8 = load %p monotonic\n"
#define MALLOC "%p: ptr = call @f, i64 1 alloc size_arg=1 nounwind\n"
#define FRESH "%u = local size=4\ncall @f, %u [nocapture], %x " QUIET "\n"
#define INITIALIZES "call @f, %t [nocapture initializes=(0:4)], i8 0 " QUIET "\n"
#define READER "call @f readonly nounwind willreturn\n"
#define DIVIDES "%x: i8 = load %p\n%y: i8 = udiv 1, %x\nret"

static const twins cases[] = {
    {"(%p: ptr, %q: ptr)", "store %p, i8 1\nstore %q, i8 2\nret",
     "store %q, i8 2\nstore %p, i8 1\nret", "store %p, i8 1\nstore %q, i8 3\nstore %q, i8 2\nret",
     SP_DIFFERENT_BYTE},
    {"() -> i8", "%x: i8 = freeze undef\n%y = and %x, 15\nret %y", "ret i8 16", "ret i8 9",
     SP_DIFFERENT_RESULT},
    {"() -> i8", "%x: i8 = freeze undef\nret %x", "ret i8 undef", "ret i8 3", SP_DIFFERENT_RESULT},
    {"() -> i64", "%t = local size=4 align=4\n%a: i64 = ptrtoint %t\n%b = and %a, 7\nret %b",
     "ret i64 2", "ret i64 0", SP_DIFFERENT_RESULT},
    {"(%x: i8) -> i8", "ret i8 0", "ret %x", "%y: i8 = opaque \"zero\" %x\nret %y",
     SP_DIFFERENT_RESULT},
    {"(%p: ptr)", "store %p, i8 1 volatile\nret", "store %p, i8 1\nret",
     "%q = ptradd %p, 0\nstore %q, i8 1 volatile\nret", SP_DIFFERENT_EVENT},
    {"(%p: ptr)", "call @f, i8 1\nret", "call @f, i8 2\nret", "call @f, i8 2 unmodelled=\"x\"\nret",
     SP_DIFFERENT_ARGUMENT},
    {"()", "call @f readnone nounwind\ncall @f readnone nounwind\nret", "ret",
     "call @f readnone nounwind\nret", SP_DIFFERENT_EXIT},
    {"(%p: ptr)", "%x: i8 = load %p\nret", "%x: i16 = load %p\nret", "ret", SP_AFTER_UNDEFINED},
    {"(%p: ptr)", "%x: i32 = load %p align=2\nret", "%x: i32 = load %p align=4\nret",
     "%x: i32 = load %p\nret", SP_AFTER_UNDEFINED},
    {"(%p: ptr)", "%x: i8 = load %p\ncall @f, %p\nret", "call @f, %p\n%x: i8 = load %p\nret",
     "call @f, %p\nret", SP_AFTER_UNDEFINED},
    {"(%p: ptr)", "%x: i16 = load %p\nstore %p, i8 1\nret",
     "%q = ptradd %p, 1\n%x: i8 = load %q\nstore %q, %x\nstore %p, i8 1\nret",
     "store %p, i8 1\nret", SP_AFTER_WRITES},
    {"()", "ret", "jump a\na:\njump a",
     "entry:\njump a\na:\n%i: i32 = phi entry: 1, a: %j\n%j = add %i, 1\n%c = cmp eq %j, 0\nbranch "
     "%c, b, a\nb:\nret",
     SP_AFTER_LOOPS},
    // A pointer that is overwritten before any call has not escaped.
    {"(%p: ptr)", TEMP "store %p, %t\nstore %p, null\nstore %t, i8 1\ncall @f\nret", "call @f\nret",
     "store %p, null\ncall @f\nret", SP_DIFFERENT_BYTE},
    // Two quiet calls that may see the same give the same.
    {"(%p: ptr) -> i1",
     "store %p, i8 1\n%a: i8 = call @f, %p readonly " QUIET "\n%b: i8 = call @f, %p readonly " QUIET
     "\n%c = cmp eq %a, %b\nret %c",
     "store %p, i8 1\nret i1 0", "store %p, i8 1\nret i1 1", SP_DIFFERENT_RESULT},
    {"() -> i8", TEMP "store %t, i8 1\n%a: i8 = call @f, %t [nocapture] readonly " QUIET "\nret %a",
     TEMP "store %t, i8 2\n%a: i8 = call @f, %t [nocapture] readonly " QUIET "\nret %a",
     TEMP "store %t, i16 1\n%a: i8 = call @f, %t [nocapture] readonly " QUIET "\nret %a",
     SP_DIFFERENT_BYTE},
    // The callee may change the source while it reads its argument.
    {"(%p: ptr [dereferenceable=4])",
     TEMP "memcpy %t, %p, 4\ncall @f, %t [nocapture readonly] nofree\nret",
     "call @f, %p [nocapture readonly] nofree\nret",
     "%u = local size=8\nmemmove %u, %p, 4\ncall @f, %u [nocapture readonly] nofree\nret",
     SP_DIFFERENT_BYTE},
    // A run goes past output, which a compiler may turn into other output.
    {"(%p: ptr)", "%n: i32 = call @printf, @s library\nstore %p, i8 1\nret",
     "%n: i32 = call @printf, @s library\nret",
     "%n: i32 = call @puts, @s library\nstore %p, i8 1\nret", SP_DIFFERENT_BYTE},
    // A callee that reads no argument does not see its copy.
    {"(%p: ptr)", TEMP "store %t, i32 1\ncall @f, %t [byval pointee_size=4] no_read_arg\nret",
     "ret", TEMP "call @f, %t [byval pointee_size=4] no_read_arg\nret", SP_DIFFERENT_EVENT},
    {"() -> i8", "%a: i8 = call @f\n%b: i8 = call @own\nret %a",
     "%a: i8 [range=(0:1)] = call @f\n%b: i8 = call @own\nret %a",
     "%a: i8 = call @f\n%b: i8 [noundef range=(0:1)] = call @own\nret %a", SP_DIFFERENT_RESULT},
    // A callee that reads nothing does the same each time.
    {"() -> i8", "%a: i8 = call @f, i8 1 writeonly\n%b: i8 = call @f, i8 1 writeonly\nret %b",
     "ret i8 0", "%a: i8 = call @f, i8 1 writeonly\nret %a", SP_DIFFERENT_EVENT},
    {"()", "call @f, i8 1 writeonly\ncall @f, i8 1 writeonly\ncall @f, i8 2 writeonly\nret",
     "call @f, i8 2 writeonly\nret", "call @f, i8 1 writeonly\ncall @f, i8 2 writeonly\nret",
     SP_DIFFERENT_ARGUMENT},
    // A call that becomes direct gains the attributes of its callee's declaration.
    {"(%c: i1)", TEMP_POINTER "branch %c, a, b\na:\n%h: ptr = load %t\ncall %h\nret\nb:\nret",
     "call @f\nret", "branch %c, a, b\na:\ncall @f nounwind willreturn readnone\nret\nb:\nret",
     SP_DIFFERENT_EVENT},
    {"()", "ret", "call @f readnone nounwind\nret", "call @f readnone speculatable\nret",
     SP_DIFFERENT_EXIT},
    {"(%p: ptr)", "store %p, i8 1\ncall @f\n%n: i32 = call @puts, @s library noreturn\nret",
     "call @f\nunreachable", "store %p, i8 1\ncall @f\nunreachable", SP_DIFFERENT_BYTE},
    // `dereferenceable` outlasts a callee that frees.
    {"()", "%p: ptr [dereferenceable=1] = call @g\ncall @f, %p\nret",
     "%p: ptr [dereferenceable=1] = call @g\ncall @f, %p\n%x: i16 = load %p\nret",
     "%p: ptr [dereferenceable=1] = call @g\ncall @f, %p\n%x: i8 = load %p\nret",
     SP_AFTER_UNDEFINED},
    {"(%p: ptr, %q: ptr) -> i8", "%x: i8 = load %p scopes=(1:0)\ncall @f, %q noalias=(1:0)\nret %x",
     "call @f, %q noalias=(1:0)\nret i8 0",
     "call @f, %q noalias=(1:0)\n%x: i8 = load %p scopes=(1:0)\nret %x", SP_DIFFERENT_RESULT},
    // A pointer that is kept only for reading does not come back for writing.
    {"() -> i8", TEMP WRITES_RESULT "%x: i8 = load %t\nret %x", TEMP WRITES_RESULT "ret i8 2",
     TEMP WRITES_RESULT "ret i8 1", SP_DIFFERENT_RESULT},
    // A monotonic access orders nothing else.
    {"(%p: ptr) -> i8", "%a: i8 = load %p\n" MONOTONIC "%b: i8 = load %p\nret %b",
     MONOTONIC "ret i8 0", "%a: i8 = load %p\n" MONOTONIC "ret %a", SP_DIFFERENT_RESULT},
    {"(%p: ptr) -> i8", MONOTONIC "%b: i8 = load %p\nret %b", MONOTONIC "ret i8 0",
     MONOTONIC "ret %m", SP_DIFFERENT_RESULT},
    {"(%p: ptr [noalias]) -> i8", "%a: i8 = " READER MONOTONIC "%b: i8 = " READER "ret %b",
     MONOTONIC "ret %m", "%a: i8 = " READER MONOTONIC "ret %a", SP_DIFFERENT_RESULT},
    // An atomic that no other thread can reach may go, and what it acquires with it.
    {"(%p: ptr)", "call @g\n" TEMP "%m: i8 = load %t seq_cst\n" DIVIDES, "call @f\n" DIVIDES,
     "call @g\n" DIVIDES, SP_DIFFERENT_EVENT},
    {"(%p: ptr)", "call @g\n" TEMP "store %t, i8 1 seq_cst\nstore %p, i8 1 seq_cst\nret",
     "store %p, i8 1 seq_cst\nret", "call @g\nstore %p, i8 1 seq_cst\nret", SP_DIFFERENT_EVENT},
    // Where null is valid, a null `noalias` pointer still shares no byte with another.
    {"(%p: ptr [noalias]) null_is_valid", "store %p, i8 1\nstore null, i8 2\nret",
     "store null, i8 2\nret", "store null, i8 2\nstore %p, i8 1\nret", SP_DIFFERENT_BYTE},
    {"() null_is_valid", MALLOC "store %p, i8 1\ncall @g\nret", "ret",
     MALLOC "store %p, i8 2\ncall @g\nret", SP_DIFFERENT_EVENT},
    {"(%p: ptr [initializes=(0:1)])", "call @g\nstore %p, i8 1 volatile\nstore %p, i8 2\nret",
     "store %p, i8 2\nret", "call @g\nstore %p, i8 2\nret", SP_DIFFERENT_EVENT},
    {"(%p: ptr [dead_on_return], %q: ptr) null_is_valid", "store %p, i8 1\nstore %q, i8 2\nret",
     "store %p, i8 1\nret", "store %q, i8 2\nret", SP_DIFFERENT_BYTE},
    // A call that promises to write does, though an earlier one like it did not.
    {"(%x: i8) -> i8", TEMP FRESH "store %t, i8 1\n" INITIALIZES "%v: i8 = load %t\nret %v",
     TEMP FRESH "ret 1", TEMP FRESH "store %t, i8 2\n" INITIALIZES "%v: i8 = load %t\nret %v",
     SP_DIFFERENT_RESULT},
    // An address that `ptrtoint` has exposed gives its object back.
    {"(%p: ptr) -> ptr", "ret %p",
     TEMP_POINTER "store %t, %p\n%a: i64 = load %t\n%q = inttoptr %a\nret %q",
     "%a: i64 = ptrtoint %p\n%q = inttoptr %a\nret %q", SP_DIFFERENT_RESULT},
    {"(%p: ptr, %q: ptr)", "store %q, %p\nret", "%a: i64 = ptrtoint %p\nstore %q, %a\nret",
     "%a: i64 = ptrtoint %p\n%r = inttoptr %a\nstore %q, %r\nret", SP_DIFFERENT_BYTE},
    {"(%q: ptr)", TEMP "store %q, %t\ncall @f, %t\nret", TEMP "store %q, null\ncall @f, %t\nret",
     TEMP "%a: i64 = ptrtoint %t\n%u = inttoptr %a\nstore %q, %u\ncall @f, %u\nret",
     SP_DIFFERENT_BYTE},
};

static sp_module *parse_pair(const char *signature, const char *before, const char *after) {
    char text[4096];
    (void)snprintf(text, sizeof text, "%sfunc @src%s {\n%s\n}\nfunc @tgt%s {\n%s\n}", header,
                   signature, before, signature, after);
    return parse_or_fail(text);
}

static sp_counterexample *search(sp_runner *runner, const sp_module *module, uint32_t runs) {
    return sp_search(runner, module->funcs.at[0], module->funcs.at[1],
                     &(sp_search_options){.runs = runs})
        .counterexample;
}

static char *text_of(const sp_counterexample *counterexample) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    sp_print_counterexample(out, counterexample);
    assert_int_equal(fclose(out), 0);
    return text;
}

static void assert_replays_from_json(sp_runner *runner, const sp_func *before, const sp_func *after,
                                     const sp_counterexample *found) {
    json_t *json = sp_counterexample_json(found);
    sp_arena arena = {0};
    sp_input input;
    sp_error error;
    assert_true(sp_input_from_json(&arena, json, "json", &input, &error));
    char *trace = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&trace, &size);
    if (!out || !found)
        abort();
    sp_counterexample *again = sp_replay_aloud(runner, before, after, &input, out).counterexample;
    assert_int_equal(fclose(out), 0);
    assert_contains(trace, "after:");
    free(trace);
    assert_non_null(again);
    assert_string_equal(again->summary, found->summary);
    sp_counterexample_free(again);
    sp_arena_free(&arena);
    json_decref(json);
}

static void wrong_pairs_are_refuted_and_their_twins_are_not(void **state) {
    for (size_t i = 0; i < SP_COUNT_OF(cases); i++) {
        const twins *c = &cases[i];
        sp_module *wrong = parse_pair(c->signature, c->before, c->wrong);
        sp_module *right = parse_pair(c->signature, c->before, c->right);
        sp_counterexample *found = search(*state, wrong, RUNS);
        if (!found || found->kind != c->kind)
            fail_msg("case %zu: %s", i, found ? found->summary : "not refuted");
        assert_replays_from_json(*state, wrong->funcs.at[0], wrong->funcs.at[1], found);
        sp_counterexample_free(found);
        found = search(*state, right, RUNS);
        if (found)
            fail_msg("case %zu, the right twin: %s", i, found->summary);
        sp_module_free(wrong);
        sp_module_free(right);
    }
}

static void the_text_names_the_overlap_the_byte_and_the_store(void **state) {
    sp_module *module =
        parse_pair("(%p: ptr, %q: ptr)", "store %p, i16 0x0101 at=\"a.c\":7\nstore %q, i8 2\nret",
                   "store %q, i8 2\nstore %p, i16 0x0101\nret");
    sp_counterexample *found = search(*state, module, RUNS);
    char *text = text_of(found);
    assert_contains(text, "the caller, on return, sees byte %p as 0x02 before, but as 0x01 after");
    assert_contains(text, "at fault: before's store at a.c:7");
    assert_contains(text, "%q = %p; the bytes used through it and through %p overlap by 1");
    free(text);
    sp_counterexample_free(found);
    sp_module_free(module);
}

static void steering_opens_a_chain_of_locks(void **state) {
    const char *locks =
        "%a: i32 = load %p\n%b = mul %a, 12\n%c = cmp eq %b, 0x12345678\nbranch %c, one, out\n"
        "one:\n%d: i16 = call @f\nswitch %d, out, 7001: out, 31337: two\n"
        "two:\n%e: ptr = load %q\n%h = ptradd %p, 4000\n%i = cmp eq %e, %h\nbranch %i, three, out\n"
        "three:\n%j = and %x, 0xff0f0\n%k = cmp eq %j, 0xab0c0\nbranch %k, open, out\n"
        "out:\nret\nopen:\n";
    char before[1024];
    char after[1024];
    (void)snprintf(before, sizeof before, "%sstore @v, i32 1\nret", locks);
    (void)snprintf(after, sizeof after, "%sret", locks);
    sp_module *module = parse_pair("(%p: ptr, %q: ptr, %x: i32)", before, after);
    sp_counterexample *found = search(*state, module, RUNS);
    sp_counterexample *again = search(*state, module, RUNS);
    assert_non_null(found);
    assert_non_null(again);
    char *texts[2] = {text_of(found), text_of(again)};
    assert_string_equal(texts[0], texts[1]);
    assert_contains(texts[0], "sees byte @v");
    free(texts[0]);
    free(texts[1]);
    sp_counterexample_free(found);
    sp_counterexample_free(again);
    sp_module_free(module);
}

static void assert_rejected(sp_runner *runner, const char *signature, const char *body,
                            const sp_input *input, const char *why) {
    sp_module *module = parse_pair(signature, body, "unreachable");
    sp_comparison outcome = sp_replay(runner, module->funcs.at[0], module->funcs.at[1], input);
    assert_null(outcome.counterexample);
    assert_contains(outcome.why_not, why);
    sp_module_free(module);
}

static void impossible_inputs_refute_nothing(void **state) {
    sp_input_lane args[] = {{.kind = SP_LANE_OBJECT}, {.kind = SP_LANE_OBJECT}};
    sp_input_object objects[] = {{.address = 4096, .size = 8}, {.address = 4100, .size = 8}};
    sp_input input = {.args = {args, 2, 0}, .objects = {objects, 1, 0}};
    assert_rejected(*state, "(%p: ptr, %q: ptr [noalias])", "ret", &input, "shares its object");
    assert_rejected(*state, "(%p: ptr [dereferenceable=9], %q: ptr)", "ret", &input,
                    "out of bounds");
    input.objects.count = 2;
    assert_rejected(*state, "(%p: ptr, %q: ptr)", "ret", &input, "objects overlap");
    input.objects.count = 1;
    sp_write write = {.to = {.kind = SP_LANE_OPERAND, .index = 1}, .size = 1};
    sp_script script = {.site = {SP_OP_CALL, 0, 0}, .writes = {&write, 1, 0}};
    input.scripts.at = &script;
    input.scripts.count = 1;
    assert_rejected(*state, "(%p: ptr, %q: ptr)", "call @f, %p [readonly] willreturn\nret", &input,
                    "forbid");
    write.to = (sp_input_lane){.kind = SP_LANE_MADE, .made = {SP_OP_LOCAL, 0, 0}};
    assert_rejected(*state, "(%p: ptr, %q: ptr)", TEMP "call @f, %t [nocapture] willreturn\nret",
                    &input, "not escaped");
    script = (sp_script){.site = script.site, .ending = SP_UNWINDS};
    assert_rejected(*state, "(%p: ptr, %q: ptr)", "call @f nounwind willreturn\nret", &input,
                    "nounwind");
}

static void garble(sp_random *random, json_t *json) {
    static const json_int_t numbers[] = {0,  1,   2,         3,         8,        -1,
                                         -8, 200, INT64_MAX, INT64_MIN, 1LL << 59};
    static const char *const kinds[] = {"data", "poison", "object", "operand"};
    const char *key;
    json_t *member;
    size_t index;
    json_array_foreach(json, index, member) garble(random, member);
    json_object_foreach(json, key, member) {
        bool is_number =
            json_is_integer(member) || strcmp(key, "address") == 0 || strcmp(key, "bits") == 0;
        if (!sp_random_percent(random, 4) || !(is_number || strcmp(key, "kind") == 0))
            garble(random, member);
        else if (is_number)
            json_object_set_new(
                json, key, json_integer(numbers[sp_random_below(random, SP_COUNT_OF(numbers))]));
        else
            json_object_set_new(json, key,
                                json_string(kinds[sp_random_below(random, SP_COUNT_OF(kinds))]));
    }
}

// Whatever an input says, it cannot tell a function from itself.
static void assert_garbling_is_harmless(sp_runner *runner, const sp_func *func,
                                        const sp_counterexample *found, sp_random *random) {
    json_t *json = sp_counterexample_json(found);
    garble(random, json);
    sp_arena arena = {0};
    sp_input input;
    sp_error error;
    if (sp_input_from_json(&arena, json, "json", &input, &error)) {
        sp_counterexample *alarm = sp_replay(runner, func, func, &input).counterexample;
        if (alarm)
            fail_msg("%s\n%s", func_text(func), text_of(alarm));
    }
    sp_arena_free(&arena);
    json_decref(json);
}

static void random_pairs_replay_and_right_ones_stand(void **state) {
    const char *wanted = getenv("PAIRS");
    uint32_t count = wanted ? (uint32_t)strtoul(wanted, NULL, 10) : 200;
    pair_source source = open_pairs((sp_gen_settings){0}, 11, false);
    sp_random random = {5};
    uint32_t refuted = 0;
    for (uint32_t index = 0; index < count; index++) {
        pair made = make_pair(&source, index);
        sp_search_options options = {.runs = 64, .seed = index, .rough = index % 4};
        sp_counterexample *alarm =
            sp_search(*state, made.before, made.before, &options).counterexample;
        if (alarm)
            fail_msg("%s\n%s", func_text(made.before), text_of(alarm));
        sp_counterexample *found =
            sp_search(*state, made.before, made.after, &options).counterexample;
        if (found) {
            assert_false(made.right);
            assert_replays_from_json(*state, made.before, made.after, found);
            for (int i = 0; i < 8; i++)
                assert_garbling_is_harmless(*state, made.before, found, &random);
            refuted++;
        }
        sp_counterexample_free(found);
        free_pair(&made);
    }
    assert_true(refuted > count / 8);
    close_pairs(&source);
}

static int open_runner(void **state) {
    *state = sp_runner_new();
    return 0;
}

static int close_runner(void **state) {
    sp_runner_free(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_pairs_are_refuted_and_their_twins_are_not),
        cmocka_unit_test(the_text_names_the_overlap_the_byte_and_the_store),
        cmocka_unit_test(steering_opens_a_chain_of_locks),
        cmocka_unit_test(impossible_inputs_refute_nothing),
        cmocka_unit_test(random_pairs_replay_and_right_ones_stand),
    };
    return cmocka_run_group_tests(tests, open_runner, close_runner);
}
