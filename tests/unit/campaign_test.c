// The parts of a campaign that need no processes: the engines' encoding, the supply, and causes.
#include <stdlib.h>
#include <string.h>

#include "core/text/text.h"
#include "fuzz/campaign/encoding.h"
#include "fuzz/campaign/supply.h"
#include "results/cause.h"
#include "results/family.h"
#include "results/finding.h"
#include "tests/support/support.h"
#include "verify/identity.h"

enum { ROOM = 16384 };
static const sp_coding for_core = {0};

static char *decoded_text(const uint8_t *data, size_t size) {
    sp_module *module = sp_decode_program(&for_core, data, size);
    assert_true(module->funcs.count > 0);
    assert_valid(module->funcs.at[0]);
    char *text = module_text(module);
    sp_module_free(module);
    return text;
}

static void every_byte_string_is_a_program(void **state) {
    (void)state;
    sp_random random = {1};
    uint8_t data[300];
    for (size_t size = 0; size < sizeof data; size++) {
        for (size_t i = 0; i < size; i++)
            data[i] = size % 3 ? (uint8_t)sp_random_next(&random) : (uint8_t)size;
        free(decoded_text(data, size));
    }
}

static void text_stands_for_itself(void **state) {
    (void)state;
    char *text = decoded_text((const uint8_t *)"x", 1);
    char *again = decoded_text((const uint8_t *)text, strlen(text));
    assert_string_equal(text, again);
    free(text);
    free(again);
}

static void mutants_fit_and_repeat_for_a_seed(void **state) {
    (void)state;
    static uint8_t input[ROOM], once[ROOM], twice[ROOM];
    size_t size = 0, texts = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        size_t room = seed % 10 ? ROOM : 7;
        sp_bytes donor = {seed % 4 ? NULL : (const uint8_t *)"donor", 5};
        size_t got = sp_mutate_encoded(&for_core, (sp_bytes){input, size}, donor, seed, once, room);
        assert_in_range(got, 1, room);
        assert_int_equal(
            got, sp_mutate_encoded(&for_core, (sp_bytes){input, size}, donor, seed, twice, room));
        assert_memory_equal(once, twice, got);
        sp_error error;
        sp_module *module = sp_parse("mutant", (const char *)once, got, &error);
        assert_int_equal(module != NULL, sp_is_program_text(once, got));
        texts += module != NULL;
        sp_module_free(module);
        memcpy(input, once, size = got);
    }
    assert_true(texts > 40);
}

static void a_program_does_not_depend_on_where_its_order_began(void **state) {
    (void)state;
    sp_supply supply = {.seed = 5, .group_size = 8};
    static sp_group whole, tail;
    sp_supply_group(&supply, 8, 100, &whole, NULL);
    sp_supply_group(&supply, 13, 2, &tail, NULL);
    assert_int_equal(whole.count, 8);
    assert_int_equal(tail.count, 2);
    assert_true(sp_identical(whole.funcs[5], tail.funcs[0]));
    assert_false(sp_identical(whole.funcs[5], tail.funcs[1]));
    sp_group_free(&whole);
    sp_group_free(&tail);
}

static sp_module *with_body(const char *body) {
    char text[1024];
    snprintf(text, sizeof text, "func @f(%%p: ptr, %%q: ptr) {\nentry:\n%s\nret\n}\n", body);
    return parse_or_fail(text);
}

static bool alike(const char *a, const char *b) {
    sp_module *first = with_body(a), *second = with_body(b);
    bool same = sp_identical(first->funcs.at[0], second->funcs.at[0]);
    sp_module_free(first);
    sp_module_free(second);
    return same;
}

static void only_names_and_lines_are_no_change(void **state) {
    (void)state;
    const char *original = "%a: i8 = load %p\nfill %q, %a, 4";
    assert_true(alike(original, "\n\n%b: i8 = load %p\nfill %q, %b, 4"));
    assert_false(alike(original, "%a: i8 = load %q\nfill %q, %a, 4"));
    assert_false(alike(original, "%a: i8 = load %p\nfill %q, %a, 5"));
    assert_false(alike(original, "%a: i8 = load %p align=2\nfill %q, %a, 4"));
    assert_false(alike(original, "%a: i8 = load %p\nfill %q, %a, 4 volatile"));
    assert_false(alike(original, "%a: i8 = load %p\nfill %q [nonnull], %a, 4"));
    assert_false(alike(original, "%a: i8 = load %p"));
}

static sp_cause cause_of(const char *before, const char *after) {
    sp_module *first = with_body(before), *second = with_body(after);
    sp_counterexample found = {.kind = SP_DIFFERENT_BYTE, .summary = "a byte differs"};
    sp_cause cause = sp_cause_of_rewrite(first->funcs.at[0], second->funcs.at[0], &found);
    sp_module_free(first);
    sp_module_free(second);
    return cause;
}

static const char *family_of(const char *before, const char *after) {
    sp_module *first = with_body(before), *second = with_body(after);
    const char *family =
        sp_family_of_rewrite(first->funcs.at[0], second->funcs.at[0], &(sp_counterexample){0});
    sp_module_free(first);
    sp_module_free(second);
    return family;
}

static void one_mistake_is_one_family_however_it_is_set_off(void **state) {
    (void)state;
    const char *dropped = family_of("store %p, i8 1 volatile", "");
    assert_non_null(dropped);
    assert_ptr_equal(dropped, family_of("store %p, i8 1 monotonic", "store %p, i8 1"));
    assert_ptr_not_equal(dropped, family_of("fill %p, 0, 1 volatile", ""));
    assert_string_equal(family_of("store %q, i8 1 volatile\nstore %p, i8 1",
                                  "fill %p, 1, 1\nstore %q, i8 1 volatile"),
                        "moves a write ahead of an op that may not return");
    assert_string_equal(family_of("%same = cmp eq %p, %q\nstore %p, %q", "%same = cmp eq %p, %q"),
                        "takes pointers that compare equal for the same");
    assert_non_null(
        family_of("call %q\ncall %p\nstore %p, i8 1", "call %q\nstore %p, i8 1\ncall %p"));
    assert_ptr_equal(family_of("call %q, %p\ncall %q, %p readonly", "call %q, %p readonly"),
                     family_of("store %p, i8 1\ncall %q readonly", "call %q readonly"));
    assert_non_null(family_of("store %p, i8 1\ncall %q readonly", "call %q readonly"));
    assert_null(family_of("store %p, i8 1\ncall %q", "call %q"));
#define MASKED "%m: <2 x i1> = load %q\n%v: <2 x i8> = masked.load %p, %m, zero\n"
    assert_string_equal(family_of(MASKED "store %p, i8 1", "store %p, i8 1\n" MASKED),
                        "moves a masked load past a write");
    assert_null(family_of(MASKED "store %p, i8 1", MASKED));
    assert_string_equal(family_of("%v: i8 = load %p unordered", "%v: i8 = load %p"),
                        "loses the value of an atomic load");
    assert_string_equal(family_of("%l = local size=8 align=8", "%l = local size=8 align=2"),
                        "lowers the alignment of a local");
    assert_null(family_of("%l = local size=8 align=2", "%l = local size=8 align=8"));
    assert_string_equal(
        family_of("store %p, i8 1\ncall %q\nstore %p, i8 1", "store %p, i16 1\ncall %q"),
        "moves a write ahead of an op that may not return");
    assert_non_null(family_of("%v: i8 = load %p\n%w = add %v, 0", ""));
    assert_null(family_of("%v: i8 = load %p\n%w = mul %v, 0", ""));
    assert_null(family_of("store %p, %q", ""));
    assert_null(family_of("store %p, i8 1\nstore %q, i8 1 volatile", "store %q, i8 1 volatile"));
}

static void an_event_that_a_callee_loses_is_its_callers_family(void **state) {
    (void)state;
#define CALLER(body)                                                                               \
    "global @g function\nfunc @g(%p: ptr) {\nentry:\n" body                                        \
    "ret\n}\nfunc @f(%p: ptr) {\nentry:\ncall @g, "                                                \
    "%p\nret\n}\n"
    const char *texts[] = {CALLER("store %p, i8 1 volatile\n"), CALLER("")};
    sp_module *sides[2];
    for (int i = 0; i < 2; i++)
        sides[i] = parse_or_fail(texts[i]);
    assert_ptr_equal(sp_family_of_rewrite(sp_module_func(sides[0], "f"),
                                          sp_module_func(sides[1], "f"), &(sp_counterexample){0}),
                     family_of("store %p, i8 1 volatile", ""));
    sp_module_free(sides[0]);
    sp_module_free(sides[1]);
}

static void odd_lanes_and_idle_lives_are_families(void **state) {
    (void)state;
    const char *split = family_of("store %p, <2 x i24> zero", "store %p, i24 0");
    assert_non_null(split);
    assert_ptr_equal(split, family_of("%v: <8 x i1> = load %p", "%v: i8 = load %p"));
    assert_null(family_of("store %p, <2 x i16> zero", "store %p, i16 0"));
    assert_non_null(family_of("%l = local size=1\nlife.start %l\nstore %p, i8 1", ""));
    assert_null(family_of("%l = local size=1\nlife.start %l\nstore %l, i8 1", ""));
}

static void poison_that_spreads_in_a_joined_integer_is_a_family(void **state) {
    (void)state;
    sp_module *apart = with_body("%a: i8 = load %p\nstore %q, %a");
    sp_module *joined =
        with_body("%a: i8 = load %p\n%b: i16 = zext %a\n%c = or %b, 256\nstore %q, %c");
    const sp_func *before = apart->funcs.at[0], *after = joined->funcs.at[0];
    assert_non_null(
        sp_family_of_rewrite(before, after, &(sp_counterexample){.after.value = "poison"}));
    assert_null(sp_family_of_rewrite(before, after, &(sp_counterexample){.after.value = "0x01"}));
    sp_module_free(apart);
    sp_module_free(joined);
}

#define LOOP(op) "jump loop\nloop:\n" op "\n%more = cmp eq %p, %q\nbranch %more, loop, done\ndone:"

static void a_widened_loop_is_one_cause_whether_a_loop_is_left_or_not(void **state) {
    (void)state;
    const char *scalar = LOOP("store %p, i8 0");
    sp_cause kept = cause_of(scalar, LOOP("store %p, <2 x i8> zero"));
    assert_string_equal(kept.text,
                        cause_of(scalar, "store %p, <2 x i8> zero\nstore %q, i8 0").text);
    assert_string_not_equal(kept.text, cause_of(scalar, LOOP("store %p, i16 0")).text);
}

#define STEPPING "%i: i64 = load %q\n%at = ptradd %p, %i\n"

static void a_loop_is_one_cause_whatever_its_addresses(void **state) {
    (void)state;
    assert_string_equal(
        cause_of(LOOP("store %p, i8 0"), LOOP("store %p, <2 x i8> zero")).text,
        cause_of(LOOP(STEPPING "store %at, i8 0"), LOOP(STEPPING "store %at, <2 x i8> zero")).text);
    sp_module *before = with_body(LOOP("store %p, i8 0"));
    sp_module *after = with_body(LOOP("%a: i64 = load %p\n%b = shl %a, 1\nstore %p, i8 0"));
    json_t *facts = json_object();
    sp_finding_set_change(facts, before->funcs.at[0], after->funcs.at[0], &(sp_counterexample){0});
    assert_string_equal(sp_json_member(facts, "change"), "adds load");
    json_decref(facts);
    sp_module_free(before);
    sp_module_free(after);
}

static void a_load_that_is_made_too_early_is_a_family(void **state) {
    (void)state;
    sp_module *late = with_body("store %q, i8 1 volatile\n%v: i8 = load %p");
    sp_module *early = with_body("%v: i8 = load %p\nstore %q, i8 1 volatile");
    const sp_func *before = late->funcs.at[0], *after = early->funcs.at[0];
    sp_script script = {.ending = SP_NEVER_RETURNS};
    sp_counterexample found = {.kind = SP_AFTER_UNDEFINED,
                               .input.scripts = {.at = &script, .count = 1}};
    assert_non_null(sp_family_of_rewrite(before, after, &found));
    assert_null(sp_family_of_rewrite(before, before, &found));
    script.ending = SP_RETURNS;
    assert_null(sp_family_of_rewrite(before, after, &found));
    sp_module_free(late);
    sp_module_free(early);
}

static bool spoils(const char *type, const char *had, const char *got) {
    char body[64];
    snprintf(body, sizeof body, "store %%p, %s zero", type);
    sp_module *module = with_body(body);
    sp_counterexample found = {.before.value = had, .after.value = got};
    const char *family = sp_family_of_rewrite(module->funcs.at[0], module->funcs.at[0], &found);
    sp_module_free(module);
    return family;
}

static void only_bits_that_after_loses_are_spoilt(void **state) {
    (void)state;
    const char *some = "0x00 with bits 0xf0 uninitialised";
    assert_true(spoils("<2 x i2>", "0x00", some));
    assert_true(spoils("<2 x i2>", some, "uninitialised"));
    assert_false(spoils("<2 x i4>", "0x00", some));
    assert_false(spoils("<2 x i2>", some, "0x01 with bits 0xf0 uninitialised"));
}

static void a_finding_stored_under_its_trigger_is_still_known(void **state) {
    (void)state;
    const char *shape = "{ss ss ss ss*}", *trigger = "drops a write; with volatile";
    json_t *stored =
        json_pack(shape, "kind", "miscompile", "pass", "dse", "cause", trigger, "trigger", NULL);
    json_t *found = json_pack(shape, "kind", "miscompile", "pass", "dse", "cause", "family",
                              "trigger", trigger);
    sp_finding_christen(stored);
    sp_finding_christen(found);
    json_t *known = json_object();
    sp_finding_adopt_name(found, known);
    assert_string_not_equal(sp_json_member(found, "name"), sp_json_member(stored, "name"));
    json_object_set_new(known, sp_json_member(stored, "name"), stored);
    sp_finding_adopt_name(found, known);
    assert_string_equal(sp_json_member(found, "name"), sp_json_member(stored, "name"));
    json_decref(known);
    json_decref(found);
}

static void sizes_do_not_split_a_cause_and_needs_do(void **state) {
    (void)state;
    sp_cause plain = cause_of("store %p, i8 1", "");
    assert_string_equal(plain.text, cause_of("fill %q, 0, 9", "").text);
    assert_string_not_equal(plain.text, cause_of("store %p, i8 1 volatile", "").text);
    assert_string_not_equal(plain.text, cause_of("store %p, i8 undef", "").text);
}

static void a_crash_is_known_by_its_assertion(void **state) {
    (void)state;
    sp_cause one =
        sp_cause_of_message("it died\nopt: A.cpp:12: Assertion `size' failed at %v3\n#0");
    sp_cause two = sp_cause_of_message("it died\nopt: A.cpp:19: Assertion `size' failed at %x\n#1");
    assert_string_equal(one.text, two.text);
    assert_string_not_equal(one.text, sp_cause_of_message("it died\nAssertion `use' failed").text);
    assert_string_equal(sp_cause_of_message("Wrong type" SP_QUOTE_FOLLOWS "call void").text,
                        "Wrong type");
    json_t *found =
        json_pack("{ss ss ss}", "kind", "invalid", "pass", "dse", "cause", "Wrong type");
    json_t *stored = json_pack("{s{ss ss ss}}", "old", "kind", "invalid", "pass", "dse", "cause",
                               "Wrong type call void");
    assert_non_null(sp_finding_among(found, stored));
    json_object_set_new(found, "cause", json_string("Wrong operand"));
    assert_null(sp_finding_among(found, stored));
    json_decref(found);
    json_decref(stored);
}

static void any_cause_gives_a_plain_name(void **state) {
    (void)state;
    json_t *facts =
        json_pack("{ss ss ss}", "kind", "crash", "pass", "../A b", "cause", "/\"$(x)\n");
    sp_finding_christen(facts);
    const char *name = sp_json_member(facts, "name");
    assert_memory_equal(name, "a-b-crash-x-", strlen("a-b-crash-x-"));
    assert_int_equal(strlen(name), strlen("a-b-crash-x-123456"));
    json_decref(facts);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_byte_string_is_a_program),
        cmocka_unit_test(text_stands_for_itself),
        cmocka_unit_test(mutants_fit_and_repeat_for_a_seed),
        cmocka_unit_test(a_program_does_not_depend_on_where_its_order_began),
        cmocka_unit_test(only_names_and_lines_are_no_change),
        cmocka_unit_test(sizes_do_not_split_a_cause_and_needs_do),
        cmocka_unit_test(one_mistake_is_one_family_however_it_is_set_off),
        cmocka_unit_test(an_event_that_a_callee_loses_is_its_callers_family),
        cmocka_unit_test(odd_lanes_and_idle_lives_are_families),
        cmocka_unit_test(poison_that_spreads_in_a_joined_integer_is_a_family),
        cmocka_unit_test(a_widened_loop_is_one_cause_whether_a_loop_is_left_or_not),
        cmocka_unit_test(a_loop_is_one_cause_whatever_its_addresses),
        cmocka_unit_test(a_load_that_is_made_too_early_is_a_family),
        cmocka_unit_test(only_bits_that_after_loses_are_spoilt),
        cmocka_unit_test(a_finding_stored_under_its_trigger_is_still_known),
        cmocka_unit_test(a_crash_is_known_by_its_assertion),
        cmocka_unit_test(any_cause_gives_a_plain_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
