// Builds the product and goes through its obligations. Each may assume the sharing at earlier
// points of a run, so one that fails voids all. Where giving up a link could help, all starts over.
#include <stdio.h>

#include "core/base/clock.h"
#include "verify/derived/derived.h"
#include "verify/paired/product.h"
#include "verify/paired/reshape.h"

enum { MOST_ROUNDS = 40, WORK_BETWEEN_CLOCKS = 1 << 12 };

static const char *describe(char *text, size_t size, const sp_value *op) {
    const sp_value *callee = op->op == SP_OP_CALL ? op->args[0] : NULL;
    int used = callee && callee->op == SP_OP_GLOBAL
                   ? snprintf(text, size, "the call of @%.40s", callee->global->name)
                   : snprintf(text, size, "the %s", sp_ops[op->op].name);
    if (op->position.line && (size_t)used < size)
        snprintf(text + used, size - (size_t)used, " at line %u", op->position.line);
    return text;
}

bool sp_pair_fail_at(product *p, const sp_value *op, const char *why, const sp_value *other) {
    char first[80], second[80];
    if (!p->result->reason[0])
        snprintf(p->result->reason, sizeof p->result->reason, "%s%s%s%s%s",
                 op ? describe(first, sizeof first, op) : "", op ? " " : "", why, other ? " " : "",
                 other ? describe(second, sizeof second, other) : "");
    return false;
}

bool sp_pair_fail(product *p, const sp_value *op, const char *why) {
    return sp_pair_fail_at(p, op, why, NULL);
}

bool sp_pair_work(product *p) {
    if (!(++p->work % WORK_BETWEEN_CLOCKS) && sp_cpu_now() > p->options->deadline)
        p->out_of_time = true;
    return !p->out_of_time;
}

bool sp_pair_split(product *p, const step *at) {
    EACH_SIDE(s)
        if (!sp_pair_may_stand_alone(s, at->op[s]))
            return false;
    return p->retry = at->link->split = true;
}

static void borrow_tags(product *p) {
    for (uint32_t index = 0; index < p->steps.count; index++)
        EACH_ACCESS(each, &p->steps.at[index], AFTER)
            if (each->unproved && !each->span.tagged && each->span.size)
                sp_pair_borrow_tags(p, each);
}

static bool steps_hold(product *p) {
    for (uint32_t index = 0; index < p->steps.count && !p->retry; index++) {
        const step *at = &p->steps.at[index];
        if (is_shared(at) &&
            !(sp_pair_operands_agree(p, index) && sp_pair_redirects_hold(p, index)))
            return false;
    }
    return true;
}

static bool obligations_hold(product *p) {
    borrow_tags(p);
    if (sp_pair_is_doubtful(p) || !steps_hold(p))
        return false;
    for (uint32_t i = 0; i < p->changes.count && !p->retry; i++)
        if (!sp_pair_change_is_unseen(p, p->changes.at[i]))
            return false;
    for (uint32_t index = 0; index < p->steps.count && !p->retry; index++)
        if (!sp_pair_step_is_defined(p, index))
            return false;
    return !p->retry && sp_pair_replacements_hold(p) && sp_pair_forwarding_holds(p) &&
           sp_pair_lifetimes_hold(p) && sp_pair_tags_hold(p) && sp_pair_types_hold(p) &&
           sp_pair_invariants_hold(p) && sp_pair_initializes_holds(p) && sp_pair_confirm_claims(p);
}

static void try_product(product *p) {
    const sp_func *before = p->a->func[BEFORE];
    p->symbolic = (sp_symbolic){
        .t = &p->terms,
        .module = before->module,
        .null_is_valid = before->null_is_valid,
        .granted = p->options->granted,
        .keeps_bytes = sp_grants_raw_bytes(p->options->granted) ? p->a->func[AFTER] : NULL};
    if (!sp_pair_build(p))
        return;
    if ((p->thorough && sp_pair_find_replacements(p)) || sp_pair_forward_loads(p))
        p->retry = true;
    else
        p->result->proved = obligations_hold(p);
    if (p->out_of_time) {
        *p->result = (sp_paired_result){.reason = "time ran out"};
        p->retry = false;
    }
}

static bool keeps_promises(const sp_func *before, const sp_func *after) {
    bool kept = sp_effects_imply(&before->effects, &after->effects) &&
                sp_attrs_imply(&before->result_attrs, &after->result_attrs) &&
                before->null_is_valid == after->null_is_valid &&
                sp_text_equal(before->abi, after->abi);
    for (uint32_t i = 0; kept && i < before->params.count; i++)
        kept = sp_attrs_imply(sp_result_attrs(before->params.at[i]),
                              sp_result_attrs(after->params.at[i]));
    return kept;
}

static sp_paired_result prove_aligned(sp_solver *solver, alignment *a,
                                      const sp_paired_options *options) {
    sp_paired_result result = {0};
    bool retry = true;
    sp_pair_align(a);
    for (uint32_t round = 0; retry && round < MOST_ROUNDS; round++) {
        sp_arena arena = {0};
        product p = {.a = a,
                     .arena = &arena,
                     .solver = solver,
                     .options = options,
                     .result = &result,
                     .thorough = options->thorough};
        result = (sp_paired_result){.may_try_harder = result.may_try_harder};
        try_product(&p);
        retry = p.retry;
        sp_terms_free(&p.terms);
        sp_arena_free(&arena);
    }
    return retry ? (sp_paired_result){.reason = "too much has changed to pair the two"} : result;
}

// Such a promise is about one loop, and reshaping does not keep track of it.
static bool promises_progress(const sp_func *func) {
    SP_EACH_BLOCK(each, func)
        if (each->last->text)
            return true;
    return false;
}

sp_paired_result sp_paired_prove(sp_solver *solver, const sp_func *before, const sp_func *after,
                                 const sp_paired_options *options) {
    if (sp_has_derived_ops(before) || sp_has_derived_ops(after))
        return (sp_paired_result){.reason = "not modelled: an op that has not been restated"};
    if (!keeps_promises(before, after))
        return (sp_paired_result){.reason = "the function's attributes have changed"};
    sp_arena arena = {0};
    sp_func *reshaped[2] = {NULL, NULL};
    alignment a = {.arena = &arena, .func = {before, after}};
    bool paired = sp_pair_blocks(&a);
    bool may_reshape = !promises_progress(after) || (before->effects.flags & SP_FN_MUSTPROGRESS);
    EACH_SIDE(s)
        reshaped[s] = !paired && may_reshape ? sp_pair_reshape(a.func[s]) : NULL;
    if (reshaped[BEFORE] && reshaped[AFTER]) {
        a = (alignment){.arena = &arena, .func = {reshaped[BEFORE], reshaped[AFTER]}};
        paired = sp_pair_blocks(&a);
    }
    sp_paired_result result = {.reason = "the control flow graphs differ"};
    if (paired)
        result = sp_pair_mirrors(&a) ? (sp_paired_result){.proved = true}
                                     : prove_aligned(solver, &a, options);
    EACH_SIDE(s)
        sp_func_free(reshaped[s]);
    sp_arena_free(&arena);
    return result;
}
