// The validity check refuses each kind of fault, in text and as a pass might leave it.
#include "tests/support/support.h"

#include <stdio.h>

#include "core/ir/edit.h"
#include "core/ir/validate.h"

static void assert_refused(const char *text, uint32_t line, const char *cause) {
    sp_error error;
    if (try_parse(text, &error))
        fail_msg("accepted: %s", text);
    assert_contains(error.cause, cause);
    assert_int_equal(error.line, line);
}

static void each_ill_typed_op_has_a_valid_twin(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"%r = add %x, %x", "%r = add %x, %n", "not the result's"},
        {"%r = add %v, %v", "%r: i8 = add %v, %v", "number of lanes"},
        {"%r = add %x, 1 nsw", "%r = and %x, 1 nsw", "a flag"},
        {"%r = abs %x", "%r = abs %x, %x", "too many"},
        {"%r = fshl %x, %x, %x", "%r = fshl %x, %x", "too few"},
        {"%r = bswap %n", "%r = bswap %x", "even number"},
        {"%r = cmp eq %p, %p", "%r = cmp eq %p, %n", "differ in type"},
        {"%r: i9 = zext %x", "%r: i8 = zext %x", "wider"},
        {"%r: i7 = trunc %x", "%r: i8 = trunc %x", "narrower"},
        {"%r: {i8, i1} = cmpxchg %p, %x, %x seq_cst", "%r: i8 = cmpxchg %p, %x, %x seq_cst",
         "a struct"},
        {"%r: f64 = bitcast %n", "%r: i64 = bitcast %p", "without pointers"},
        {"%r: i64 = ptrtoint %p", "%r: i32 = ptrtoint %p", "as wide as"},
        {"%r = ptradd %p, %n", "%r = ptradd %p, %x", "as wide as"},
        {"%r: i8 = extract %v index=1", "%r: i8 = extract %v index=2", "no member"},
        {"%r = insert %v, %x index=0", "%r = insert %v, %n index=0", "no member"},
        {"%r: [2 x i8] = build %x, %x", "%r: [2 x i8] = build %x", "members"},
        {"%r = select <2 x i1> zero, %v, %v", "%r = select <3 x i1> zero, %v, %v", "mask"},
        {"%r: i8 = load %p", "%r: i8 = load %n", "must be a pointer"},
        {"%r: i8 = load %p", "load %p", "needs a result"},
        {"%r: i8 = load %p acquire", "%r = add %x, 1 acquire", "atomic"},
        {"fill %p, %x, %n", "fill %p, %n, %n", "an i8"},
        {"assume 1", "assume %x", "an i1"},
        {"life.end %t", "life.end %p", "a local"},
        {"call %p, %n alloc size_arg=1", "call %p, %n alloc size_arg=2", "does not have"},
        {"call %p, %p [byval]", "call %p, %n [byval]", "only a pointer"},
        {"%r: i8 [range=(0:1)] = load %p", "%r: ptr [range=(0:1)] = load %p", "only an integer"},
    };
    for (size_t i = 0; i < SP_COUNT_OF(cases); i++) {
        char texts[2][256];
        for (int twin = 0; twin < 2; twin++)
            snprintf(texts[twin], sizeof texts[twin],
                     "func @f(%%p: ptr, %%x: i8, %%n: i64, %%v: <2 x i8>) {\n"
                     "%%t = local size=1\n%s\nret\n}",
                     cases[i][twin]);
        sp_module_free(parse_or_fail(texts[0]));
        assert_refused(texts[1], 3, cases[i][2]);
    }
}

static void control_flow_is_held_to_ssa_form(void **state) {
    (void)state;
    assert_refused("func @f() -> i8 {\n%x: i8 = add %x, 1\nret %x\n}", 2, "every path");
    assert_refused("func @f(%c: i1) -> i1 {\nbranch %c, a, b\na:\n%x = xor %c, 1\njump b\n"
                   "b:\nret %x\n}",
                   7, "every path");
    assert_refused("func @f(%c: i1) {\nbranch %c, a, b\na:\n%x = xor %c, 1\njump b\n"
                   "b:\n%y: i1 = phi entry: %x, a: %x\nret\n}",
                   7, "every path");
    assert_refused("func @f() {\njump b\nb:\nfence acquire\n%x: i1 = phi entry: 0\nret\n}", 5,
                   "come first");
    assert_refused("func @f() {\nret\nret\n}", 2, "nothing may follow");
    assert_refused("func @f() -> i8 {\nret\n}", 2, "function's result");
    assert_refused("func @f() {\ncaught a, a\na:\nret\n}", 2, "follow a call");
    assert_refused("func @f(%x: i8) {\nswitch %x, a, -1: a, 255: a\na:\nret\n}", 2, "distinct");
    assert_refused("ssa 1 go\nfunc @f() -> i8 {\nret poison\n}", 3, "go dialect");
}

static void one_memory_state_is_live(void **state) {
    (void)state;
    assert_refused("func @f(%p: ptr) {\n$0 = start\n$1 = store %p, i8 0 mem=$0\nret mem=$0\n}", 4,
                   "not the live one");
    assert_refused("func @f(%p: ptr) {\n$0 = start\nret\n}", 3, "needs a memory state");
    assert_refused("func @f(%p: ptr) {\n$0 = start\n%v: i8 = load %p volatile mem=$0\n"
                   "ret mem=$0\n}",
                   4, "not the live one");
    assert_refused("func @f(%p: ptr) {\n$0 = start\njump a\na:\n$1 = store %p, i8 0 mem=$0\n"
                   "jump a\n}",
                   5, "each edge");
    assert_refused("func @f(%p: ptr) {\n$0 = start\njump a\na:\n$2 = phi entry: $0, a: $2\n"
                   "$1 = store %p, i8 0 mem=$2\njump a\n}",
                   5, "each edge");
}

static void remove_a_used_value(sp_func *func) {
    sp_unlink(value_or_fail(func, "v"));
}

static void remove_a_store_but_not_its_state(sp_func *func) {
    sp_unlink(value_or_fail(func, "v")->next);
}

static void drop_half_of_an_edge(sp_func *func) {
    func->blocks.at[1]->preds.count--;
}

static void add_an_edge(sp_func *func) {
    sp_add_edge(func->blocks.at[0], func->blocks.at[1]);
}

static void remove_a_block(sp_func *func) {
    func->blocks.count--;
}

static void reuse_an_id(sp_func *func) {
    value_or_fail(func, "v")->id = 0;
}

static void a_broken_pass_is_caught(void **state) {
    (void)state;
    static const struct {
        void (*damage)(sp_func *func);
        const char *cause;
    } cases[] = {
        {remove_a_used_value, "not in the function"},
        {remove_a_store_but_not_its_state, "needs a memory state"},
        {drop_half_of_an_edge, "predecessors"},
        {add_an_edge, "number of successors"},
        {remove_a_block, "removed block"},
        {reuse_an_id, "taken"},
    };
    sp_module *module =
        parse_or_fail("func @f(%p: ptr) {\n%v: i8 = load %p\nstore %p, %v\njump b\nb:\nret\n}");
    for (size_t i = 0; i < SP_COUNT_OF(cases); i++) {
        sp_func *func = sp_func_clone(module->funcs.at[0]);
        assert_valid(func);
        cases[i].damage(func);
        sp_error error;
        assert_false(sp_validate(func, &error));
        assert_contains(error.cause, cases[i].cause);
        sp_func_free(func);
    }
    sp_module_free(module);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_ill_typed_op_has_a_valid_twin),
        cmocka_unit_test(control_flow_is_held_to_ssa_form),
        cmocka_unit_test(one_memory_state_is_live),
        cmocka_unit_test(a_broken_pass_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
