// Some ops promise that the bytes which they read never change. Before keeps that promise, so a
// write of after's alone keeps it too if it misses those bytes, or leaves what before has there.
#include <string.h>

#include "verify/paired/product.h"

// The importer leaves a `!tbaa` unmodelled where it may say that the memory is constant.
static bool promises_invariance(const sp_value *op) {
    static const char *const promises[] = {"!invariant.load", "!tbaa ", "llvm.invariant.start"};
    for (size_t i = 0; op && op->unmodelled && i < SP_COUNT_OF(promises); i++)
        if (strstr(op->unmodelled, promises[i]))
            return true;
    return false;
}

bool sp_may_break_invariance(const sp_func *func) {
    bool promises = false, writes = false;
    SP_EACH_BLOCK(each, func) {
        SP_EACH_VALUE(op, each) {
            promises |= promises_invariance(op);
            writes |= sp_has_trait(op, SP_MAKES_MEMORY);
        }
    }
    return promises && writes;
}

// By objects alone: the promise holds at all times, so tags and order say nothing.
static bool may_meet(product *p, const access *x, const access *y) {
    const node_list *xs = sp_pair_roots(p, x->span.base), *ys = sp_pair_roots(p, y->span.base);
    for (uint32_t i = 0; i < xs->count; i++)
        for (uint32_t j = 0; j < ys->count; j++)
            if (sp_pair_roots_may_meet(p, xs->at[i], ys->at[j]))
                return true;
    return false;
}

static bool is_bound_by(product *p, const access *write, const step *promise) {
    const sp_value *op = promise->op[AFTER];
    bool is_about_callee = op->op == SP_OP_CALL && sp_is_only_promise(op->unmodelled);
    EACH_ACCESS(each, promise, AFTER)
        if (may_meet(p, write, each))
            return true;
    return is_about_callee;
}

// Once before has caught up, and before after does anything else.
static bool leaves_the_same(product *p, const access *write) {
    if (!write->certain || write->redirected)
        return false;
    uint32_t position = write->step + 1;
    while (!p->steps.at[position].op[AFTER])
        position++;
    return sp_pair_spans_agree(p, position, write->span, write->span);
}

static bool keeps_invariance(product *p, const access *write, const step *promise) {
    return !is_bound_by(p, write, promise) || leaves_the_same(p, write) ||
           sp_pair_fail_at(p, write->op, "may change bytes that are invariant for",
                           promise->op[AFTER]);
}

bool sp_pair_invariants_hold(product *p) {
    for (const step *at = p->steps.at; at < p->steps.at + p->steps.count; at++) {
        if (!promises_invariance(at->op[AFTER]))
            continue;
        for (uint32_t i = 0; i < p->changes.count; i++) {
            const access *change = p->changes.at[i];
            bool is_afters = change->op == p->steps.at[change->step].op[AFTER];
            if (is_afters && !change->everything && !keeps_invariance(p, change, at))
                return false;
        }
    }
    return true;
}
