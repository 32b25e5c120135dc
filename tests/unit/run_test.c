// One function on the interpreter: results against C's, and what a cautious run claims against
// runs that make their choices.
#include <stdio.h>
#include <string.h>

#include "tests/support/pairs.h"
#include "tests/support/support.h"

typedef struct outcome {
    sp_run_end end;
    sp_observed result;
    char why[200];
} outcome;

static outcome run_text(const char *text, bool cautious, uint64_t a, uint64_t b) {
    sp_module *module = parse_or_fail(text);
    sp_runner *runner = sp_runner_new();
    const sp_func *func = module->funcs.at[0];
    bool takes_numbers = func->params.count && func->params.at[0]->type->kind != SP_TYPE_PTR;
    sp_input input = {
        .args = {(sp_input_lane[]){{.bits = a}, {.bits = b}}, takes_numbers ? 2 : 0, 0}};
    sp_run run = sp_run_func(runner, func, &input, &(sp_run_options){cautious, 10000, NULL});
    outcome out = {.end = run.end, .result = run.result_count ? run.result[0] : (sp_observed){0}};
    (void)snprintf(out.why, sizeof out.why, "%s", run.why ? run.why : "");
    sp_runner_free(runner);
    sp_module_free(module);
    return out;
}

static outcome run_body(const char *header, const char *type, const char *body, bool cautious) {
    char text[2048];
    (void)snprintf(text, sizeof text, "%s\nfunc @f(%%p: ptr) -> %s {\n%s\n}", header, type, body);
    return run_text(text, cautious, 0, 0);
}

static void assert_gives(outcome out, uint64_t bits) {
    assert_int_equal(out.end, SP_RUN_RETURNED);
    assert_false(out.result.poison || out.result.unknown);
    assert_int_equal((uint64_t)out.result.bits, bits);
}

static outcome run_op(const char *type, const char *op, uint64_t a, uint64_t b) {
    char text[256];
    (void)snprintf(text, sizeof text, "func @f(%%a: %s, %%b: %s) -> %s {\n%%r: %s = %s\nret %%r\n}",
                   type, type, type, type, op);
    return run_text(text, false, a, b);
}

static void integers_agree_with_c(void **state) {
    (void)state;
    static const uint32_t edges[] = {0,  1,          2,          7,          31,
                                     32, 0x7fffffff, 0x80000000, 0xfffffffe, 0xffffffff};
    for (size_t i = 0; i < SP_COUNT_OF(edges) * SP_COUNT_OF(edges); i++) {
        uint32_t a = edges[i / SP_COUNT_OF(edges)];
        uint32_t b = edges[i % SP_COUNT_OF(edges)];
        int32_t x = (int32_t)a;
        int32_t y = (int32_t)b;
        int32_t unused;
        assert_gives(run_op("i32", "sub %a, %b", a, b), a - b);
        assert_gives(run_op("i32", "smin %a, %b", a, b), x < y ? a : b);
        assert_gives(run_op("i32", "bswap %a", a, b), __builtin_bswap32(a));
        assert_gives(run_op("i32", "ctlz %a", a, b), a ? (uint32_t)__builtin_clz(a) : 32);
        assert_gives(run_op("i32", "fshr %a, %a, %b", a, b), a >> b % 32 | a << (-b % 32));
        assert_int_equal(run_op("i32", "mul %a, %b nsw", a, b).result.poison,
                         __builtin_mul_overflow(x, y, &unused));
        assert_int_equal(run_op("i32", "add %a, %b nuw", a, b).result.poison, a + b < a);
        assert_int_equal(run_op("i32", "ashr %a, %b", a, b).result.poison, b >= 32);
        if (!y || (x == INT32_MIN && y == -1))
            assert_int_equal(run_op("i32", "srem %a, %b", a, b).end, SP_RUN_UNDEFINED);
        else
            assert_gives(run_op("i32", "srem %a, %b", a, b), (uint32_t)(x % y));
    }
}

static uint64_t bits_of(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static void floats_are_known_only_where_the_target_has_no_choice(void **state) {
    (void)state;
    assert_gives(run_op("f64", "opaque \"fdiv double\" %a, %b", bits_of(1), bits_of(3)),
                 bits_of(1.0 / 3));
    assert_gives(run_op("f64", "opaque \"llvm.floor.f64\" %a", bits_of(-2.5), 0), bits_of(-3));
    assert_gives(run_op("f64", "opaque \"llvm.ceil.f64\" %a", bits_of(-0.5), 0), bits_of(-0.0));
    assert_gives(run_op("f64", "opaque \"llvm.fmuladd.f64\" %a, %b, %a", bits_of(2), bits_of(3)),
                 bits_of(8));
    static const struct {
        const char *op;
        double a, b;
    } open[] = {{"opaque \"fdiv double\" %a, %b", 0, 0},
                {"opaque \"fadd nsz double\" %a, %b", 1, 2},
                {"opaque \"fmul double\" %a, %b", 1e-300, 1e-10},
                {"opaque \"llvm.fmuladd.f64\" %a, %b, %a", 0.1, 0.3},
                {"opaque \"llvm.sin.f64\" %a", 1, 0}};
    for (size_t i = 0; i < SP_COUNT_OF(open); i++)
        assert_true(
            run_op("f64", open[i].op, bits_of(open[i].a), bits_of(open[i].b)).result.unknown != 0);
}

static void bytes_follow_the_byte_order(void **state) {
    (void)state;
    const char *body = "store %p, i32 0x11223344\n%q = ptradd %p, 1\n%v: i16 = load %q\nret %v";
    assert_gives(run_body("ssa 1 llvm little", "i16", body, false), 0x2233);
    body = "store %p, i32 0x11223344\n%v: i8 = load %p\nret %v";
    assert_gives(run_body("ssa 1 llvm little", "i8", body, false), 0x44);
    assert_gives(run_body("ssa 1 llvm big", "i8", body, false), 0x11);
    body = "store %p, i8 1\n%v: <8 x i1> = load %p\n%x: i1 = extract %v index=0\nret %x";
    assert_gives(run_body("ssa 1 llvm little", "i1", body, false), 1);
    assert_gives(run_body("ssa 1 llvm big", "i1", body, false), 0);
}

static void a_huge_copy_keeps_the_bytes_of_its_time(void **state) {
    (void)state;
    assert_gives(
        run_body("", "i8",
                 "fill %p, 7, 0x100000000\n%q = ptradd %p, 1\nmemmove %q, %p, 0x100000000\n"
                 "fill %p, 9, 0x100000000\n%e = ptradd %p, 0x100000000\n%v: i8 = load %e\nret %v",
                 true),
        7);
}

static void string_functions_do_what_c_says(void **state) {
    (void)state;
    const char *header =
        "global @strcat function\nglobal @strlen function\nglobal @strcmp function\n"
        "global @s constant size=4 align=1 data=\"61626300\"";
    const char *twice =
        "%a: ptr = call @strcat, %p, @s library\n%b: ptr = call @strcat, %p, @s library\n";
    char body[512];
    (void)snprintf(body, sizeof body, "%s%%n: i64 = call @strlen, %%p library\nret %%n", twice);
    assert_gives(run_body(header, "i64", body, true), 6);
    (void)snprintf(body, sizeof body,
                   "%s%%n: i32 = call @strcmp, @s, %%p library\n%%c = cmp slt %%n, 0\nret %%c",
                   twice);
    assert_gives(run_body(header, "i1", body, true), 1);
}

static void undefined_behaviour_is_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"%t = local size=2\n%v: i32 = load %t\nret", "out of bounds"},
        {"%t = local size=8 align=4\nstore %t, i64 0 align=8\nret", "not aligned"},
        {"%t = local size=1\nlife.start %t\nlife.end %t\nstore %t, i8 0\nret",
         "outside its lifetime"},
        {"%t = local size=1\n%v: i1 = load %t\nbranch %v, a, a\na:\nret", "branches on"},
        {"%q = ptradd %p, 1\nmemcpy %p, %q, 2\nret", "overlap"},
        {"store @k, i8 0\nret", "read-only"},
        {"store null, i8 0\nret", "null"},
        {"call @free, %p free freed_arg=1\nstore %p, i8 0\nret", "freed"},
    };
    for (size_t i = 0; i < SP_COUNT_OF(cases); i++) {
        char text[512];
        (void)snprintf(
            text, sizeof text,
            "global @k constant size=1 zero\nglobal @free function\nfunc @f(%%p: ptr) {\n%s\n}",
            cases[i][0]);
        outcome out = run_text(text, false, 0, 0);
        assert_int_equal(out.end, SP_RUN_UNDEFINED);
        assert_contains(out.why, cases[i][1]);
    }
    assert_int_equal(run_text("func @f() {\njump a\na:\njump a\n}", false, 0, 0).end,
                     SP_RUN_TOO_LONG);
}

static void a_cautious_run_knows_only_what_every_choice_gives(void **state) {
    (void)state;
    const char *local = "%t = local size=16 align=4\n%a: i64 = ptrtoint %t\n";
    char body[512];
    (void)snprintf(body, sizeof body, "%s%%r = and %%a, 15\nret %%r", local);
    assert_int_equal((uint64_t)run_body("", "i64", body, true).result.unknown, 12);
    (void)snprintf(body, sizeof body,
                   "%s%%e = ptradd %%t, 9\n%%b: i64 = ptrtoint %%e\n%%r = sub %%b, %%a\nret %%r",
                   local);
    assert_gives(run_body("", "i64", body, true), 9);
    outcome past_end = run_body(
        "", "i1",
        "%t = local size=4\n%u = local size=4\n%e = ptradd %t, 4\n%c = cmp eq %e, %u\nret %c",
        true);
    assert_true(past_end.result.unknown == 1);
}

static void assert_stands_for(sp_observed cautious, sp_observed chosen) {
    if (cautious.poison || !~cautious.unknown)
        return;
    assert_false(chosen.poison);
    assert_true(!((chosen.unknown | (cautious.bits ^ chosen.bits)) & ~cautious.unknown));
}

// A refutation rests on this: the cautious run stands for the other, whatever that one chooses.
static void cautious_runs_stand_for_all_others(void **state) {
    (void)state;
    pair_source source = open_pairs((sp_gen_settings){0}, 7, false);
    sp_runner *cautious = sp_runner_new();
    sp_runner *chooser = sp_runner_new();
    uint32_t compared = 0;
    for (uint32_t index = 0; index < 400; index++) {
        pair made = make_pair(&source, index);
        sp_run all = sp_run_func(cautious, made.before, &(sp_input){.seed = index},
                                 &(sp_run_options){.cautious = true, .steps = 5000});
        sp_input input = *all.input;
        input.seed = index + 1000;
        sp_run one = sp_run_func(chooser, made.before, &input, &(sp_run_options){.steps = 5000});
        if (all.end < SP_RUN_UNDEFINED && one.end != SP_RUN_UNSURE) {
            assert_int_equal(one.end, all.end);
            for (uint32_t i = 0; i < all.result_count; i++)
                assert_stands_for(all.result[i], one.result[i]);
            compared++;
        }
        free_pair(&made);
    }
    assert_true(compared > 100);
    sp_runner_free(cautious);
    sp_runner_free(chooser);
    close_pairs(&source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_agree_with_c),
        cmocka_unit_test(floats_are_known_only_where_the_target_has_no_choice),
        cmocka_unit_test(bytes_follow_the_byte_order),
        cmocka_unit_test(a_huge_copy_keeps_the_bytes_of_its_time),
        cmocka_unit_test(string_functions_do_what_c_says),
        cmocka_unit_test(undefined_behaviour_is_named),
        cmocka_unit_test(a_cautious_run_knows_only_what_every_choice_gives),
        cmocka_unit_test(cautious_runs_stand_for_all_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
