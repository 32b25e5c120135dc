// The `.ssa` form: what is written is read back, and what is wrong is named with its line.
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/random.h"
#include "core/text/text.h"
#include "fuzz/generate/generate.h"

// As the printer writes it, with each kind of declaration, type, op and property.
static const char everything[] =
    "ssa 1 llvm big ptr=32\n"
    "global @f function\n"
    "global @table constant size=8 align=4 data=\"0102000000000000\" undef=\"00f0000000000000\" "
    "poison=\"0000ff0000000000\" pointers=(4: @\"later one\" -4)\n"
    "global @\"later one\" constant external uncertain size=1 space=2 zero\n"
    "global @big constant unnamed_addr size=9 unmodelled=\"bytes\"\n"
    "global @count internal tracked settable unread size=1 data=\"07\"\n"
    "alias !0 \"root\"\n"
    "alias !1 \"int\" (!0:0)\n"
    "alias !2 (!1:0, !1:4)\n"
    "\n"
    "func @all(%p: ptr [noundef noalias readonly nocapture align=8 dereferenceable=16 "
    "initializes=(-4:0, 8:12)], %\"a\\22b\": i32 [abi=\"zeroext\" range=(1:5, 9:0x10000)], %v: <2 "
    "x "
    "i1>) -> {i8, i32 at=4 size=12} [noundef] nounwind abi=\"fastcc\" null_is_valid at=\"a.c\":1 "
    "{\n"
    "entry:\n"
    "  %t: ptr = local %\"a\\22b\" size=8 align=4\n"
    "  life.start %t\n"
    "  %wide: i200 = const 0x1000000000000000000000000000000000000000000000001\n"
    "  %far: ptr(1, 16) = inttoptr i16 -2\n"
    "  %x: i32 [range=(0:2)] = load %p volatile acquire align=4 text=\"agent\" type=!1 in=!2:4 "
    "scopes=(1:0) noalias=(2:0, 3:1) at=\"a.c\":7\n"
    "  %m: <2 x f32> = masked.load %p, %v, poison tail\n"
    "  %y: f32 = opaque \"fneg\" f32 0x3f800000 unmodelled=\"fast\"\n"
    "  %o: i1 = overflows smul %x, 3\n"
    "  %old: i32 = rmw \"add\" %p, 1 seq_cst\n"
    "  %swapped: {i32, i1} = cmpxchg %p, %x, i32 0 weak acq_rel failure=monotonic\n"
    "  memcpy %t [nonnull], @table, 8 align=4 source_align=2 fields=(0:4 !1, 4:4 !1 in=!2:4)\n"
    "  store %t, [2 x i24 stride=4] undef nontemporal\n"
    "  %r: ptr [noalias] = call @f, i32 4, ptr null [extent_arg=1] argmemonly alloc size_arg=1 "
    "family=\"malloc\"\n"
    "  caught loop, \"landing pad\"\n"
    "loop:\n"
    "  %i: i32 = phi entry: 0, loop: %n, loop: 7\n"
    "  %n: i32 = add %i, -1 nsw nuw\n"
    "  switch %n, loop, 1: done, -2: loop\n"
    "\"landing pad\":\n"
    "  %e: ptr = landing text=\"cleanup\"\n"
    "  unwind %e\n"
    "done:\n"
    "  %s: {i8, i32 at=4 size=12} = insert zero, %x index=1\n"
    "  ret %s\n"
    "}\n"
    "\n"
    "func @odd() unmodelled=\"twice\" kept=\"masks\" unsupported=\"callbr\" "
    "hash=0x1:0xffffffffffffffff {\n"
    "entry:\n"
    "  unreachable\n"
    "}\n";

static char *text_with_memory(const sp_module *module) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    sp_print_module_with_memory(out, module);
    fclose(out);
    return text;
}

static void assert_prints_as(const char *text, char *(*print)(const sp_module *),
                             const char *same) {
    sp_module *module = parse_or_fail(text);
    char *again = print(module);
    assert_string_equal(again, same);
    free(again);
    sp_module_free(module);
}

static void every_feature_round_trips(void **state) {
    (void)state;
    assert_prints_as(everything, module_text, everything);
}

static void paths_and_a_copys_source_round_trip(void **state) {
    (void)state;
    static const char text[] = "ssa 1 gcc little ptr=64\n"
                               "alias !0 \"s\"\n"
                               "alias !1 \"int\"\n"
                               "alias !2 path (!0:4, !1)\n"
                               "alias !3 path (!0, !1 held)\n"
                               "\n"
                               "func @f(%p: ptr, %q: ptr) {\n"
                               "entry:\n"
                               "  memcpy %p, %q, 4 type=!2 source=( type=!3 scopes=(1:1) )\n"
                               "  memmove %p, %q, 4 type=!3 source=( )\n"
                               "  ret\n"
                               "}\n";
    assert_prints_as(text, module_text, text);
    sp_module *module = parse_or_fail(text);
    const sp_value *copy = func_or_fail(module, "f")->blocks.at[0]->first;
    while (copy->op != SP_OP_MEMCPY)
        copy = copy->next;
    const sp_tags *tags = copy->tags;
    assert_true(tags->access->is_path && tags->access->members[0].offset == 4);
    assert_true(tags->access->members[1].offset == SP_PATH_ANYWHERE);
    assert_true(tags->source->access->members[1].offset == SP_PATH_HOLDS);
    sp_module_free(module);
    sp_error error;
    assert_null(try_parse("func @f(%p: ptr) {\n memcpy %p, %p, 1 source=()\n ret\n}\n", &error));
    assert_contains(error.cause, "only a plain copy in the gcc dialect");
}

static void words_set_the_fields_that_they_name(void **state) {
    (void)state;
    sp_module *module = parse_or_fail(everything);
    sp_func *func = func_or_fail(module, "all");
    assert_true(module->big_endian && func->null_is_valid);
    const sp_contents *table = sp_module_global(module, "table")->contents;
    assert_int_equal(table->data[1], 2);
    assert_int_equal(table->relocations[0].addend, -4);
    assert_ptr_equal(table->relocations[0].target, sp_module_global(module, "later one"));
    const sp_value *load = value_or_fail(func, "x");
    assert_int_equal(load->ordering, SP_ACQUIRE);
    assert_int_equal(load->flags, SP_VOLATILE);
    assert_int_equal(load->position.line, 7);
    assert_string_equal(load->tags->access->name, "int");
    assert_int_equal(load->tags->offset, 4);
    assert_int_equal(load->tags->noalias[1].domain, 1);
    assert_int_equal(value_or_fail(func, "wide")->words[3], 1);
    assert_int_equal(value_or_fail(func, "n")->args[1]->words[0], UINT32_MAX);
    assert_int_equal(value_or_fail(func, "t")->position.line, 13);
    assert_int_equal(value_or_fail(func, "p")->attrs->initializes[0].start, -4);
    assert_int_equal(value_or_fail(func, "r")->effects->heap, SP_HEAP_ALLOC);
    sp_module_free(module);
}

static void short_forms_mean_the_long_ones(void **state) {
    (void)state;
    assert_prints_as("\r\n; note\r\nssa 1 go\r\nfunc @f(%p: ptr,\r\n  %x: i8) -> i8 { ; note\r\n"
                     "\t%q = ptradd %p, 0x10\r\n  %c = cmp eq %x, 255\r\n  branch %c, a, b\r\n"
                     "b:\r\n  jump a\r\n\r\na:\r\n  %y: i8 = phi b: 1, entry: %x\r\n  ret %y\r\n}",
                     module_text,
                     "ssa 1 go little ptr=64\n\nfunc @f(%p: ptr, %x: i8) -> i8 {\nentry:\n"
                     "  %q: ptr = ptradd %p, 16\n  %c: i1 = cmp eq %x, 255\n  branch %c, a, b\n"
                     "b:\n  jump a\na:\n  %y: i8 = phi entry: %x, b: 1\n  ret %y\n}\n");
}

static void values_that_share_a_name_print_apart(void **state) {
    (void)state;
    sp_module *module = parse_or_fail("func @f(%a: i8) -> i8 {\n%b = add %a, 1\n%c = sub %b, %a\n"
                                      "ret %c\n}");
    value_or_fail(module->funcs.at[0], "b")->name = "a";
    value_or_fail(module->funcs.at[0], "c")->name = NULL;
    char *text = module_text(module);
    assert_contains(text, "%3: i8 = sub %a.1, %a\n");
    assert_prints_as(text, module_text, text);
    free(text);
    sp_module_free(module);
}

static void assert_same_op(const sp_value *a, const sp_value *b) {
    assert_true(a->op == b->op && a->flags == b->flags && a->aux == b->aux);
    assert_true(a->align == b->align && a->source_align == b->source_align);
    assert_true(a->ordering == b->ordering && a->arg_count == b->arg_count);
    assert_true(sp_type_equal(a->type, b->type) && sp_text_equal(a->text, b->text));
    for (uint32_t i = 0; a->op != SP_OP_PHI && i < a->arg_count; i++) {
        assert_true(a->args[i]->op == b->args[i]->op);
        assert_true(sp_type_equal(a->args[i]->type, b->args[i]->type));
        assert_true(a->args[i]->op != SP_OP_CONST ||
                    sp_const_bits(a->args[i]) == sp_const_bits(b->args[i]));
        assert_true(sp_attrs_imply(sp_arg_attrs(a, i), sp_arg_attrs(b, i)) &&
                    sp_attrs_imply(sp_arg_attrs(b, i), sp_arg_attrs(a, i)));
    }
}

static const sp_value *skip_constants(const sp_value *value) {
    while (value && value->op >= SP_OP_CONST && value->op <= SP_OP_GLOBAL)
        value = value->next;
    return value;
}

static void assert_same_ops(const sp_func *a, const sp_func *b) {
    assert_int_equal(a->blocks.count, b->blocks.count);
    for (uint32_t i = 0; i < a->blocks.count; i++) {
        const sp_value *x = a->blocks.at[i]->first, *y = b->blocks.at[i]->first;
        for (; (x = skip_constants(x)) && (y = skip_constants(y)); x = x->next, y = y->next)
            assert_same_op(x, y);
        assert_true(!x && !skip_constants(y));
    }
}

static void generated_programs_round_trip(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 400; seed++) {
        sp_choices choices = sp_choices_of_seed(seed, 0);
        sp_module *module = sp_generate(&(sp_gen_settings){0}, &choices, NULL);
        char *plain = module_text(module), *full = text_with_memory(module);
        assert_prints_as(plain, module_text, plain);
        assert_prints_as(full, text_with_memory, full);
        sp_module *read = parse_or_fail(full);
        assert_same_ops(module->funcs.at[0], read->funcs.at[0]);
        sp_module_free(read);
        sp_module_free(module);
        free(plain);
        free(full);
    }
}

static void errors_give_the_line_and_the_cause(void **state) {
    (void)state;
    static const struct {
        const char *text;
        uint32_t line;
        const char *cause;
    } cases[] = {
        {"ssa 2\n", 1, "format version 2"},
        {"ssa 1 ptr=12\n", 1, "whole bytes"},
        {"\n\x01", 2, "byte 0x01"},
        {"func @f() {\n  stor %p\n}", 2, "expected an op, found `stor`"},
        {"func @f() {\n  ret\n", 3, "the file ends"},
        {"func @f() {\n  fence acquire\n}", 3, "an op that ends the block"},
        {"func @f() {\n  ret %x\n}", 2, "%x is not defined"},
        {"func @f() {\n  jump nowhere\n}", 2, "no block nowhere"},
        {"func @f() {\na:\n  jump a\n}", 3, "entry block"},
        {"func @f() {\n  call @g\n  ret\n}", 2, "@g is not declared"},
        {"func @f(%x: i8) {\n  %x = add %x, 1\n  ret\n}", 2, "defined twice"},
        {"func @f() {\n  ret\n}\nfunc @f() {\n  ret\n}", 4, "defined twice"},
        {"func @f(%p: ptr) {\n  store %p, 1\n  ret\n}", 2, "a type ahead of this literal"},
        {"func @f(%p: ptr) {\n  %v = load %p\n  ret\n}", 2, "%v needs a type"},
        {"func @f() -> i8 {\n  ret 256\n}", 2, "256 does not fit in 8 bits"},
        {"func @f() -> i8 {\n  ret -129\n}", 2, "-129 does not fit in 8 bits"},
        {"func @f() -> i8 {\n  ret 1x\n}", 2, "expected a number"},
        {"func @f(%x: i0) {", 1, "at least one bit"},
        {"func @f(%x: i65537) {", 1, "the limit, 65536"},
        {"func @f(%x: [4096 x <2 x i8>]) {", 1, "4096 lanes"},
        {"func @f(%x: {i32, i8 at=3}) {", 1, "overlap"},
        {"func @f(%p: ptr [nonnul]) {", 1, "an attribute"},
        {"func @f() {\n  fence acquire release\n  ret\n}", 2, "clashes"},
        {"func @f() {\n  jump b\nb:\n  %x: i8 = phi b: 1\n  ret\n}", 4, "each edge"},
        {"func @f(%p: ptr) {\n  store %p, i8 0 align=3 at=\"a.c\":90\n  ret\n}", 2, "power of two"},
        {"func @\"f() {", 1, "closing quote"},
        {"global @g constant size=2 data=\"00\"", 1, "two hex digits"},
        {"global @g size=1 data=\"00\"", 1, "only a `constant`"},
        {"global @g constant size=8 pointers=(1: @g)", 1, "lie in the global"},
        {"\nglobal @g constant size=8 pointers=(0: @h)\n\n", 2, "@h is not declared"},
        {"alias !0 (!0)", 1, "!0 is not declared"},
    };
    for (size_t i = 0; i < SP_COUNT_OF(cases); i++) {
        sp_error error;
        if (try_parse(cases[i].text, &error))
            fail_msg("accepted: %s", cases[i].text);
        assert_contains(error.cause, cases[i].cause);
        assert_string_equal(error.file, "test.ssa");
        if (error.line != cases[i].line)
            fail_msg("line %u: %s", error.line, cases[i].text);
    }
}

static void deep_types_are_refused(void **state) {
    (void)state;
    static char text[100000] = "func @f(%x: ";
    memset(text + strlen(text), '{', sizeof text - strlen(text) - 1);
    sp_error error;
    assert_null(try_parse(text, &error));
    assert_contains(error.cause, "nest deeper than the limit");
}

static void short_text_cannot_take_much_memory(void **state) {
    (void)state;
    static char text[100000] = "func @f() {\n";
    for (size_t i = 0, at = strlen(text); i < 2000; i++)
        at +=
            (size_t)snprintf(text + at, sizeof text - at, "keepalive <4096 x i%zu> zero\n", i + 1);
    sp_error error;
    assert_null(try_parse(text, &error));
    assert_contains(error.cause, "types and constants are past the limit");
}

static void assert_read_or_refused(const char *text, size_t size) {
    sp_error error = {0};
    sp_module *module = sp_parse("test.ssa", text, size, &error);
    if (!module) {
        assert_true(error.line && error.cause[0]);
        return;
    }
    char *printed = module_text(module);
    assert_prints_as(printed, module_text, printed);
    free(printed);
    sp_module_free(module);
}

static void damaged_text_is_read_or_refused(void **state) {
    (void)state;
    const uint32_t size = sizeof everything - 1;
    sp_random random = {1};
    for (uint32_t i = 0; i < size; i++) {
        char text[sizeof everything];
        memcpy(text, everything, sizeof text);
        assert_read_or_refused(text, i);
        text[i] = everything[sp_random_below(&random, size)];
        assert_read_or_refused(text, size);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_feature_round_trips),
        cmocka_unit_test(paths_and_a_copys_source_round_trip),
        cmocka_unit_test(words_set_the_fields_that_they_name),
        cmocka_unit_test(short_forms_mean_the_long_ones),
        cmocka_unit_test(values_that_share_a_name_print_apart),
        cmocka_unit_test(generated_programs_round_trip),
        cmocka_unit_test(errors_give_the_line_and_the_cause),
        cmocka_unit_test(deep_types_are_refused),
        cmocka_unit_test(short_text_cannot_take_much_memory),
        cmocka_unit_test(damaged_text_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
