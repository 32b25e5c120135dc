// The harm that a search gives to a pair, with LLVM's loosenesses granted and without.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "results/counterexample.h"
#include "tests/support/support.h"
#include "verify/concrete/concrete.h"

enum { RUNS = 600 };

static const char header[] =
    "global @f function external\nglobal @g function external\n"
    "global @snprintf function external\nglobal @malloc function external\n"
    "global @x size=4 align=4\nglobal @y size=4 align=4\nglobal @z size=4 align=4\n"
    "global @own size=4 align=4 internal\nglobal @unread size=4 align=4 internal tracked unread\n"
    "alias !0 \"root\"\nalias !1 \"char\" (!0:0)\nalias !2 \"int\" (!1:0)\n"
    "alias !3 \"float\" (!1:0)\n";

// `outcome` is a harm, a looseness, or NULL for a pair that must not be refuted.
typedef struct pair {
    const char *signature, *before, *after, *outcome;
} pair;

#define P "(%p: ptr)"
#define PQ "(%p: ptr, %q: ptr)"
#define COPY "memmove %p, %q, 2\n"
#define COPY_AS_NUMBER "%v: i16 = load %q\nstore %p, %v\n"
#define PACK "%l: i16 = zext %a\n%w: i16 = zext %b\n%h = shl %w, 8\n%v = or %l, %h\nstore %p, %v\n"
#define BYTES "store %p, %a\n%q = ptradd %p, 1\nstore %q, %b\n"
#define NAN_BITS(name)                                                                             \
    "%" name "f: f32 = opaque \"fdiv\" f32 0, f32 0\n%" name ": i32 = bitcast %" name "f\n"
#define TWO_LOOPS(tags)                                                                            \
    "e:\njump o\no:\n%i: i64 = phi e: 0, n: %j\njump l\nl:\n%k: i64 = phi o: 0, l: %m\n"           \
    "%a = ptradd %p, %i\n%b = ptradd %a, 1\n%v: i8 = load %a" tags(0) "\nstore %b, %v" tags(       \
        1) "\n%m = add %k, 1\n%c = cmp ult %m, 2\nbranch %c, l, n\nn:\n%j = add %i, 1\n"           \
           "%d = cmp ult %j, 2\nbranch %d, o, x\nx:\nret"
#define OVERFLOW "%n = add %a, 100 nsw\nstore %q, i16 0\nstore %q, %n\n"
#define UNTAGGED(store) ""
#define VERSIONED(store) VERSIONED_##store
#define VERSIONED_0 " scopes=(1:2147483648)"
#define VERSIONED_1 " noalias=(1:2147483648)"

static const pair loose[] = {
    {PQ, COPY "ret", COPY_AS_NUMBER "ret", "poison-spreads"},
    {"(%p: ptr, %a: i8, %b: i8)", BYTES "ret", PACK "ret", "poison-spreads"},
    {"(%p: ptr, %q: ptr, %a: i8 [noundef])", OVERFLOW COPY "ret", OVERFLOW COPY_AS_NUMBER "ret",
     "poison-spreads"},
    {P, "store %p, i8 undef\nret", "ret", "uninitialised-to-poison"},
    {PQ, "store %p, %q\nret",
     "%t = local size=8\nstore %t, %q\n%v: i64 = load %t\nstore %p, %v\nret", "pointer-as-integer"},
    {"(%a: i8) -> i8", "%r = shl %a, 1\nret %r", "%r = add %a, %a\nret %r", "undef-used-twice"},
    {"() -> i32", NAN_BITS("a") "%r = xor %a, %a\nret %r",
     NAN_BITS("a") NAN_BITS("b") "%r = xor %a, %b\nret %r", "nan-bits"},
    {P, TWO_LOOPS(UNTAGGED), TWO_LOOPS(VERSIONED), "vectorizer-scopes"},
};

static const pair ranked[] = {
    // None of these is a looseness.
    {"(%a: i8) -> i8", "%r = add %a, 1\nret %r", "%r = add %a, 1 nsw\nret %r", "undefined"},
    {"(%a: i1, %b: i1) -> i1", "%r = select %a, %b, 0\nret %r", "%r = and %a, %b\nret %r",
     "undefined"},
    {"(%a: i8) -> i8", "%r = freeze %a\nret %r", "ret %a", "undefined"},
    {P " -> i8", "%v: i8 = load %p\nret %v", "%v: i8 [noundef] = load %p\nret %v", "undefined"},
    {"(%p: ptr, %c: i8, %b: i8)", "%a = add %c, 1 nsw\n" BYTES "ret",
     "%a = add %c, 1 nsw\n" PACK "ret", "undefined"},
    {P, "store %p, i8 1\nret", "store %p, i8 poison\nret", "undefined"},
    {P, "%v: i8 = load %p\nret", "%v: i8 = load %p\nstore %p, %v\nret", "race"},
    // A lesser harm comes first in the run, or on more inputs.
    {PQ, COPY "call @f\nstore @x, i8 1\nret", COPY_AS_NUMBER "call @f\nstore @x, i8 2\nret",
     "value"},
    {PQ, COPY "ret", "%v: i16 = load %q align=2\nstore %p, %v\nret", "undefined"},
    {"(%p: ptr, %q: ptr, %n: i32) -> i1", COPY "%c = cmp eq %n, 77777\nret %c",
     COPY_AS_NUMBER "ret 0", "value"},
    {"() -> i8", "ret 1", "%t = local size=1\nstore %t, i8 1 align=2\nret 2", "value"},
    {P, "store %p, i8 1\nret", "%q = ptradd %p, 1\nstore %p, i8 1\nstore %q, i8 1\nret", "value"},
    {"()", "store @x, i32 1 release\nstore @y, i8 1\nret", "store @x, i32 1\nstore @y, i8 2\nret",
     "value"},
};

#define DATA "store @x, i32 1\n"
#define RELEASE "store @y, i32 1 release\n"
#define ACQUIRE "%f: i32 = load @y acquire\n"
#define READ "%v: i32 = load @x\n"
#define WATCH(name) "%" name ": i32 = load @x monotonic\n"
#define LOG "call @f nounwind willreturn nosync no_read_other no_write_other\n"
#define BUMP "call @g nounwind willreturn nosync no_read_hidden no_write_hidden\n"

static const pair ordered[] = {
    // Into a critical section, and out of it.
    {"()", RELEASE DATA "ret", DATA RELEASE "ret", NULL},
    {"()", DATA RELEASE "ret", RELEASE DATA "ret", "race"},
    {"()", DATA ACQUIRE "ret", ACQUIRE DATA "ret", NULL},
    {"()", ACQUIRE DATA "ret", DATA ACQUIRE "ret", "race"},
    {"() -> i32", READ ACQUIRE "ret %v", ACQUIRE READ "ret %v", NULL},
    {"() -> i32", ACQUIRE READ "ret %v", READ ACQUIRE "ret %v", "race"},
    {"() -> i32", RELEASE READ "ret %v", READ RELEASE "ret %v", NULL},
    {"() -> i32", READ RELEASE "ret %v", RELEASE READ "ret %v", "race"},
    {"() -> i32", DATA ACQUIRE READ "ret %v", DATA ACQUIRE "ret 1", NULL},
    {"() -> i32", DATA RELEASE ACQUIRE READ "ret %v", DATA RELEASE ACQUIRE "ret 1", "race"},
    {"()", DATA RELEASE "store @x, i32 2\nret", RELEASE "store @x, i32 2\nret", NULL},
    {"()", DATA RELEASE ACQUIRE "store @x, i32 2\nret", RELEASE ACQUIRE "store @x, i32 2\nret",
     "race"},
    // Fences and orderings.
    {"()", DATA RELEASE "ret", "fence acquire\n" DATA RELEASE "fence seq_cst\nret", NULL},
    {"()", DATA "fence release\nret", DATA "ret", "race"},
    {"()", DATA RELEASE "ret", DATA "store @y, i32 1 seq_cst\nret", NULL},
    {"()", DATA RELEASE "ret", DATA "store @y, i32 1 monotonic\nret", "race"},
    {"()", DATA RELEASE "ret", DATA "fence release\nstore @y, i32 1 monotonic\nret", NULL},
    {"()", DATA RELEASE "ret", DATA "store @y, i32 1 monotonic\nfence release\nret", "race"},
    {"()", ACQUIRE "ret", "%f: i32 = load @y monotonic\nfence acquire\nret", NULL},
    {"()", ACQUIRE "ret", "fence acquire\n%f: i32 = load @y monotonic\nret", "race"},
    {"() -> i32", WATCH("a") "fence acquire\nret %a", "fence acquire\n" WATCH("a") "ret %a",
     "race"},
    // Atomics among themselves.
    {"()", "store @x, i32 1 monotonic\nstore @z, i32 1 monotonic\nret",
     "store @z, i32 1 monotonic\nstore @x, i32 1 monotonic\nret", NULL},
    {"()", "store @x, i32 1 monotonic\n" RELEASE "ret", RELEASE "store @x, i32 1 monotonic\nret",
     "race"},
    {"() -> i32", "store @x, i32 1 release\n" ACQUIRE "ret %f",
     ACQUIRE "store @x, i32 1 release\nret %f", NULL},
    {"() -> i32", "store @x, i32 1 seq_cst\n%f: i32 = load @y seq_cst\nret %f",
     "%f: i32 = load @y seq_cst\nstore @x, i32 1 seq_cst\nret %f", "race"},
    {"() -> i32", WATCH("a") WATCH("b") "ret %b", WATCH("a") "ret %a", NULL},
    {"() -> i32", WATCH("a") ACQUIRE WATCH("b") "ret %b", WATCH("a") ACQUIRE "ret %a", "race"},
    {"() -> i32", WATCH("a") ACQUIRE WATCH("b") "ret %a", ACQUIRE WATCH("b") "ret %b", NULL},
    {"()", "store @x, i32 1 monotonic\nstore @x, i32 2 monotonic\nret",
     "store @x, i32 2 monotonic\nret", NULL},
    {"()", "store @x, i32 2 monotonic\nret",
     "store @x, i32 1 monotonic\nstore @x, i32 2 monotonic\nret", "race"},
    // Atomicity gained, and lost.
    {"() -> i32", READ "ret %v", WATCH("v") "ret %v", NULL},
    {"() -> i32", WATCH("v") "ret %v", READ "ret %v", "race"},
    {"()", DATA "ret", "store @x, i32 1 release\nret", NULL},
    {"()", "store @x, i32 1 unordered\nret", DATA "ret", "race"},
    {"() -> i32", "%v: i32 = load @x unordered\nret %v", READ "ret %v", "race"},
    {"()", "%o: i32 = rmw \"add\" @x, 1 monotonic\nret",
     WATCH("o") "%n = add %o, 1\nstore @x, %n monotonic\nret", "race"},
    // Calls that share nothing, and calls that do.
    {"()", LOG BUMP "ret", BUMP LOG "ret", NULL},
    {"()", LOG "call @g nounwind willreturn nosync\nret",
     "call @g nounwind willreturn nosync\n" LOG "ret", "value"},
    {PQ " -> i8", "%a: i8 = load %p\n%v: i8 = load %q volatile\n%b: i8 = load %p\nret %b",
     "%a: i8 = load %p\n%v: i8 = load %q volatile\nret %a", NULL},
};

#define INT " type=!2\n"
#define FLOAT " type=!3\n"
#define MALLOC "%m: ptr [noalias] = call @malloc, i64 4 alloc size_arg=1 nounwind willreturn\n"
#define MASKED                                                                                     \
    "%k: <2 x i1> = build i1 1, i1 undef\n%z: <2 x i8> = build i8 0, i8 0\n"                       \
    "%v: <2 x i8> = masked.load %p, %k, %z\n"
#define INVARIANT " unmodelled=\"!invariant.load {}\"\n"
#define LOOP(body)                                                                                 \
    "e:\njump l\nl:\n%i: i64 = phi e: 0, l: %j\n" body "%j = add %i, 1\n"                          \
    "%c = cmp ult %j, 20000\nbranch %c, l, x\nx:\n"
#define SPIN "e:\njump l\nl:\nbranch %c, l, x\nx:\nret"
#define WRONG_PAST(code) {P, code "store @x, i8 1\nret", code "store @x, i8 2\nret", "value"}

static const pair worldly[] = {
    // Tags, which the caller and the callees have too.
    {P, "store %p, i32 1\nret", "store %p, i32 1" INT "ret", "undefined"},
    {P, "store %p, i32 1" INT "ret", "store %p, i32 1" FLOAT "ret", "undefined"},
    {P, "store %p, i32 1" INT "ret", "store %p, i32 1 type=!1\nret", NULL},
    {P " -> i32", "store %p, i32 1" INT "call @f, %p\n%v: i32 = load %p" FLOAT "ret %v",
     "store %p, i32 1" INT "call @f, %p\nret 0", "value"},
    {PQ " -> i32", "store %p, i32 1" INT "store %q, i32 2" FLOAT "%v: i32 = load %p" INT "ret %v",
     "store %q, i32 2" FLOAT "store %p, i32 1" INT "ret 1", NULL},
    // Before is defined here.
    {"(%p: ptr [writeonly]) -> i8", "store %p, i8 1\n%v: i8 = load %p\nret %v",
     "store %p, i8 1\nret 2", "value"},
    {"(%p: ptr [writeonly]) -> i8", "%v: i8 = load %p\nret %v", "ret 2", NULL},
    {P " -> i8", MASKED "%r: i8 = extract %v index=0\nret %r", "ret 0", "value"},
    {P " -> i8", MASKED "%r: i8 = extract %v index=1\nret %r", "ret 0", NULL},
    {P " -> i1", "%b: i8 = load %p\n%r: i1 = trunc %b\nret %r", "%r: i1 = load %p\nret %r",
     "undefined"},
    {P " -> i8", "%a: i8 = load %p" INVARIANT "call @f\n%b: i8 = load %p\nret %b",
     "%a: i8 = load %p" INVARIANT "call @f\nret %a", NULL},
    {P, "%a: i8 = load %p\ncall @f\nret", "%a: i8 = load %p" INVARIANT "call @f\nret", "undefined"},
    {P, "store %p, null\n" MALLOC "store %p, %m\nret", "store %p, null\n" MALLOC "ret", "value"},
    // One choice, and a loop without an end.
    {"(%a: i8)", "%z = freeze %a\ncall @f, %z\ncall @f, %z\nret",
     "%y = freeze %a\n%z = freeze %a\ncall @f, %y\ncall @f, %z\nret", "value"},
    {"(%a: i8)", "%y = freeze %a\n%z = freeze %a\ncall @f, %y\ncall @f, %z\nret",
     "%z = freeze %a\ncall @f, %z\ncall @f, %z\nret", NULL},
    {"(%c: i1)", SPIN, "ret", "value"},
    {"(%c: i1) mustprogress", SPIN, "ret", NULL},
    // What the rest of the module says of a global.
    {P " -> i8", "store @own, i8 1\nstore %p, i8 2\ncall @f nounwind\n%v: i8 = load @own\nret %v",
     "store %p, i8 2\ncall @f nounwind\nstore @own, i8 1\nret 1", NULL},
    {"()", "store @own, i8 1\nret", "ret", "value"},
    {"()", "store @unread, i8 1\nret", "ret", NULL},
    // What has no part in a difference.
    WRONG_PAST("call @f nounwind willreturn unmodelled=\"inline assembly\"\n"),
    WRONG_PAST("call @f, %p nounwind willreturn unmodelled=\"llvm.va_start.p0\"\n"),
    WRONG_PAST("%n: i32 = call @snprintf, %p, i64 4, %p library nounwind willreturn\n"),
    WRONG_PAST("%w: i256 = load %p\n%d = add %w, %w\nstore %p, %d\n"),
    WRONG_PAST("store %p, i8 1 unmodelled=\"!llvm.access.group {}\"\n"),
    WRONG_PAST("%n: f64 = load %p\n%e: f64 = opaque \"llvm.exp.f64\" %n\n%c: i1 = opaque \"fcmp "
               "ogt\" %e, %n\nassume %c\n"),
    WRONG_PAST(LOOP("call @f, %p nounwind willreturn\n")),
    WRONG_PAST(LOOP("%a = ptradd %p, %i\nstore %a, i8 1 type=!1\n")),
};

static sp_module *parse_pair(const pair *c, sp_loosenesses granted) {
    char text[4096];
    (void)snprintf(text, sizeof text, "%sfunc @src%s {\n%s\n}\nfunc @tgt%s {\n%s\n}", header,
                   c->signature, c->before, c->signature, c->after);
    sp_module *module = parse_or_fail(text);
    module->loosenesses = granted;
    return module;
}

static const char *outcome_of(const sp_counterexample *found) {
    return !found                             ? NULL
           : found->harm == SP_HARM_TOLERATED ? sp_looseness_name(found->looseness)
                                              : sp_harm_name(found->harm);
}

// Searches, and holds a replay of the stored counterexample to the same outcome.
static const char *judge(const pair *c, sp_loosenesses granted, sp_harms ignored) {
    sp_module *module = parse_pair(c, granted);
    const sp_func *before = module->funcs.at[0], *after = module->funcs.at[1];
    sp_runner *runner = sp_runner_new();
    sp_search_options options = {.runs = RUNS, .ignored = ignored};
    sp_counterexample *found = sp_search(runner, before, after, &options).counterexample;
    const char *outcome = outcome_of(found);
    if (found) {
        json_t *json = sp_counterexample_json(found);
        sp_input input;
        sp_error error;
        assert_true(sp_input_from_json(&found->arena, json, "json", &input, &error));
        sp_counterexample *again = sp_replay(runner, before, after, &input).counterexample;
        assert_non_null(again);
        assert_string_equal(outcome_of(again), outcome);
        sp_counterexample_free(again);
        json_decref(json);
    }
    sp_counterexample_free(found);
    sp_runner_free(runner);
    sp_module_free(module);
    return outcome;
}

static void assert_outcomes(const pair *pairs, size_t count) {
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        const char *outcome = judge(&pairs[i], SP_LLVM_LOOSENESSES, 0);
        if (sp_text_equal(outcome, pairs[i].outcome))
            continue;
        print_error("pair %zu is %s:\n%s\n", i, outcome ? outcome : "not refuted", pairs[i].after);
        wrong++;
    }
    assert_int_equal(wrong, 0);
}

static void each_looseness_is_tolerated_and_named(void **state) {
    (void)state;
    assert_outcomes(loose, SP_COUNT_OF(loose));
}

static void a_looseness_is_tolerated_only_where_it_is_granted(void **state) {
    (void)state;
    for (size_t i = 0; i < SP_COUNT_OF(loose); i++) {
        sp_loosenesses others = 0;
        for (sp_looseness each = 0; each < SP_LOOSENESSES; each++)
            others |= (sp_loosenesses)!sp_text_equal(sp_looseness_name(each), loose[i].outcome)
                      << each;
        if (!sp_text_equal(judge(&loose[i], others, 0), "undefined"))
            fail_msg("pair %zu", i);
    }
}

static void the_worst_harm_wins(void **state) {
    (void)state;
    assert_outcomes(ranked, SP_COUNT_OF(ranked));
}

static void a_search_can_ask_only_for_a_worse_harm(void **state) {
    (void)state;
    assert_null(judge(&loose[0], SP_LLVM_LOOSENESSES, sp_harms_up_to(SP_HARM_TOLERATED)));
    assert_null(judge(&ranked[0], SP_LLVM_LOOSENESSES, sp_harms_up_to(SP_HARM_UNDEFINED)));
    assert_string_equal(judge(&ranked[0], SP_LLVM_LOOSENESSES, sp_harms_up_to(SP_HARM_RACE)),
                        "undefined");
}

static void only_reorderings_that_the_memory_model_forbids_are_refuted(void **state) {
    (void)state;
    assert_outcomes(ordered, SP_COUNT_OF(ordered));
}

static void inputs_are_all_that_a_caller_and_the_callees_can_do(void **state) {
    (void)state;
    assert_outcomes(worldly, SP_COUNT_OF(worldly));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_looseness_is_tolerated_and_named),
        cmocka_unit_test(a_looseness_is_tolerated_only_where_it_is_granted),
        cmocka_unit_test(the_worst_harm_wins),
        cmocka_unit_test(a_search_can_ask_only_for_a_worse_harm),
        cmocka_unit_test(only_reorderings_that_the_memory_model_forbids_are_refuted),
        cmocka_unit_test(inputs_are_all_that_a_caller_and_the_callees_can_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
