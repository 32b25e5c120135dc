// Invariants that are damaged in one place, which the kernel must not let a state enter. A search
// that errs at random damages several at once, so that one check hides the lack of another.
#include "tests/support/support.h"

#include "tests/support/oracle.h"
#include "verify/kernel/kernel.h"

static bool enters_with(kernel *k, const state *at, escapes claimed) {
    cut *into = sp_k_open_cut(k, at);
    into->invariant.escapes = claimed;
    sp_k_seal(k, into);
    return sp_k_enter(k, sp_k_copy(k, at), into);
}

// A damaged search loses several of these sets at once, so one check would hide the lack of
// another.
static void a_cut_point_forgets_no_escape(void **given) {
    oracle *with = *given;
    const char *text =
        "func @test(%p: ptr, %a: ptr [noalias], %b: ptr [noalias], %c: ptr [noalias]) {\n"
        "store %p, %a\nstore %b, %c\nret\n}\n";
    sp_module *module = parse_or_fail(text);
    const sp_func *func = func_or_fail(module, "test");
    kernel k = {.solver = with->solver};
    state *at = sp_k_begin(&k, func, func, &(correspondence){0});
    assert_non_null(at);
    const escapes first = at->escapes;
    while (!sp_e_is_exit(at->at[TGT]))
        assert_true(sp_k_step(&k, at, SRC) && sp_k_step(&k, at, TGT));
    const escapes now = at->escapes,
                  damaged[] = {{first.readable, now.writable, now.stored, now.holders},
                               {now.readable, first.writable, now.stored, now.holders},
                               {now.readable, now.writable, first.stored, now.holders},
                               {now.readable, now.writable, now.stored, first.holders}};
    assert_true(enters_with(&k, at, now));
    for (size_t i = 0; i < SP_COUNT_OF(damaged); i++)
        if (enters_with(&k, at, damaged[i]))
            report_wrong_proof(with, "a cut point forgets what has escaped", text, text);
    sp_k_free(&k);
    sp_module_free(module);
}

int main(void) {
    const struct CMUnitTest tests[] = {ORACLE_TEST(a_cut_point_forgets_no_escape)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
