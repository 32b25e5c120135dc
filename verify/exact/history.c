// Questions about a memory state other than its bytes: whether an object is alive, and whether and
// how a byte has been written. Both walk back through the changes.
#include "verify/exact/encoder.h"

static sp_term alive_on_entry(sp_encoder *x, sp_term object) {
    if (sp_x_global_of(x, object))
        return sp_x_true(x);
    sp_term callers =
        sp_t_or(x->t, sp_x_is_foreign(x, object), sp_x_is_kind(x, object, SP_X_NOALIAS));
    return sp_t_or(x->t, sp_x_is_kind(x, object, SP_X_BYVAL),
                   sp_t_and(x->t, callers, SP_T_CALL(x->t, "alive", SP_BOOL, object)));
}

static sp_term call_frees(sp_encoder *x, const sp_x_call *call, sp_term object) {
    sp_term frees = NULL;
    for (uint32_t i = call->links.count; i--;) {
        sp_term here = sp_x_frees(x, call->links.at[i].model, object);
        frees = frees ? sp_t_ite(x->t, call->links.at[i].when, here, frees) : here;
    }
    return frees;
}

sp_term sp_x_alive(sp_encoder *x, sp_x_memory memory, sp_term object) {
    sp_terms *t = x->t;
    while (memory && memory->kind <= SP_X_COPY)
        memory = memory->older;
    if (!memory || sp_x_global_of(x, object) || sp_x_exhausted(x))
        return alive_on_entry(x, object);
    sp_x_key key = {.kind = SP_X_MEMO_ALIVE, .a = memory, .b = object};
    sp_term alive = sp_x_recall(x, key);
    if (alive)
        return alive;
    alive = sp_x_alive(x, memory->older, object);
    if (memory->kind == SP_X_JOIN)
        alive = sp_t_ite(t, memory->guard, alive, sp_x_alive(x, memory->source, object));
    else if (memory->kind == SP_X_CALL)
        alive = sp_x_unless(x, alive, call_frees(x, memory->call, object));
    else
        alive =
            sp_t_ite(t, sp_t_and(t, memory->guard, sp_x_same_object(x, memory->to.object, object)),
                     sp_t_bool(t, memory->alive), alive);
    return sp_x_remember(x, key, alive);
}

static sp_term synchronizes(sp_encoder *x, const sp_x_call *call, sp_term object) {
    sp_term shared = NULL;
    for (uint32_t i = call->links.count; i--;) {
        const sp_x_call *model = call->links.at[i].model;
        sp_term here =
            model->synchronizes ? sp_x_is_shared(x, model->known, object) : sp_x_false(x);
        shared = shared ? sp_t_ite(x->t, call->links.at[i].when, here, shared) : here;
    }
    return shared;
}

static sp_term passes_tag(sp_encoder *x, const sp_x_call *call, uint32_t tag, sp_term object) {
    sp_term any = sp_x_false(x);
    for (uint32_t i = 1; i < call->op->arg_count; i++) {
        if (call->op->args[i]->type->kind != SP_TYPE_PTR)
            continue;
        sp_term provenance = call->args[i]->provenance;
        any = sp_t_or(x->t, any,
                      sp_t_and(x->t, sp_x_has_tag(x, provenance, tag),
                               sp_x_same_object(x, sp_x_object_of(x, provenance), object)));
    }
    return any;
}

static sp_term after_call(sp_encoder *x, const sp_x_call *call, sp_x_place place, sp_x_writes which,
                          uint32_t tag, sp_term older) {
    sp_terms *t = x->t;
    // What changes at a volatile or ordered op is the work of others.
    bool is_own = call->op->op == SP_OP_CALL || sp_x_is_opaque(call->op);
    sp_term writes = is_own ? sp_x_call_writes(x, call, place, NULL) : sp_x_false(x);
    if (which == SP_X_LAST_BY)
        return sp_t_ite(t, writes, passes_tag(x, call, tag, place.object), older);
    sp_term any = sp_t_or(t, writes, older);
    return which == SP_X_ANY_BY ? any : sp_x_unless(x, any, synchronizes(x, call, place.object));
}

static sp_term after_change(sp_encoder *x, sp_x_memory change, sp_x_place place, sp_x_writes which,
                            uint32_t tag, sp_term older) {
    sp_terms *t = x->t;
    if (change->kind == SP_X_JOIN)
        return sp_t_ite(t, change->guard, older, sp_x_wrote(x, change->source, place, which, tag));
    if (change->kind == SP_X_CALL)
        return after_call(x, change->call, place, which, tag, older);
    if (change->kind == SP_X_LIFE || (place.untouched && sp_x_is_short(change)))
        return older;
    sp_term covers = sp_t_and(t, change->guard, sp_x_covers(x, change->to, change->length, place));
    if (which == SP_X_PLAINLY && change->is_atomic)
        return older;
    if (which == SP_X_SINCE_SYNC || which == SP_X_PLAINLY)
        return sp_t_or(t, covers, older);
    sp_term tagged = sp_t_eq(t, change->tag, sp_t_const(t, SP_TAG_BITS, tag));
    return which == SP_X_LAST_BY ? sp_t_ite(t, covers, tagged, older)
                                 : sp_t_or(t, sp_t_and(t, covers, tagged), older);
}

sp_term sp_x_wrote(sp_encoder *x, sp_x_memory memory, sp_x_place place, sp_x_writes which,
                   uint32_t tag) {
    if (!memory || sp_x_exhausted(x))
        return sp_x_false(x);
    sp_x_key key = {memory, place.object, place.address, SP_X_MEMO_WROTE,
                    (2 * which + place.untouched) * SP_X_TAGS + tag};
    sp_term known = sp_x_recall(x, key);
    if (known)
        return known;
    sp_term older = sp_x_wrote(x, memory->older, place, which, tag);
    return sp_x_remember(x, key, after_change(x, memory, place, which, tag, older));
}
