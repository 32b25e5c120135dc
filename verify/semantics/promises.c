// What an op promises of its event, and the barriers and escapes that the event brings.
#include "verify/semantics/effects.h"

// The function's own promises that bind all that it calls.
enum {
    INHERITED = NO_OTHER | NO_HIDDEN | SP_FN_NO_READ_ERRNO | SP_FN_NO_WRITE_ERRNO | SP_FN_NOFREE |
                SP_FN_NOSYNC | SP_FN_WILLRETURN,
};

// Whether other threads may use these objects while the callee runs.
static bool meets_threads(const step *s, const event *e, const origins *of) {
    return !(sp_e_effects(s->op) & SP_FN_NOSYNC) && sp_e_may_alias(s->c, e->shared, of);
}

// `noalias` is true of an operand that no other way meets, and no other thread.
static bool is_only_way(const step *s, const event *e, uint32_t operand) {
    const context *c = s->c;
    if (e->types[operand]->kind != SP_TYPE_PTR ||
        meets_threads(s, e, e->operands[operand]->origins))
        return false;
    for (const way *it = e->ways.at; it < e->ways.at + e->ways.count; it++)
        if (it->operand != operand && it->how &&
            sp_e_may_alias(c, it->region.origins, e->operands[operand]->origins))
            return false;
    return true;
}

// Those that the callee has as a whole, and that the function passes down to it.
static uint64_t promised_effects(const step *s, bool is_total) {
    const sp_value *op = s->op;
    uint64_t own = s->frame->func->effects.flags & INHERITED;
    if (is_total || (op->op != SP_OP_CALL && !sp_e_is_opaque(op)))
        return own & ~sp_e_effects(op);
    uint64_t flags = op->op == SP_OP_CALL ? (sp_call_effects(op)->flags | sp_e_effects(op)) &
                                                ~(uint32_t)SP_FN_LIBRARY
                                          : 0;
    // What the function says of "other" memory and of freeing is only of the caller's memory.
    const uint64_t weaker = NO_OTHER | SP_FN_NOFREE;
    return flags | (own & ~weaker) | ((own | flags) & weaker) << 32;
}

// What the callee reads of the variable arguments lies on the stack too.
static bool shows_stack(const step *s, const event *e) {
    bool shows = s->frame->func->abi || sp_origins_meet(e->shared, s->c->stack);
    for (uint32_t i = 0; i < e->operand_count; i++)
        for (uint32_t j = 0; j < e->types[i]->lane_count; j++)
            shows |= !(sp_arg_attrs(s->op, i)->flags & SP_ATTR_BYVAL) && e->operands[i][j].object &&
                     sp_origins_meet(e->operands[i][j].origins, s->c->stack);
    return shows;
}

static uint32_t promised_of_operand(const step *s, const event *e, uint32_t operand) {
    uint32_t flags = sp_arg_attrs(s->op, operand)->flags;
    if (!operand || !sp_type_has_pointer(e->types[operand]))
        return flags;
    if (flags & SP_ATTR_BYVAL)
        return flags & (SP_ATTR_NO_READ | SP_ATTR_NO_WRITE | SP_ATTR_RETURNED);
    if (flags & SP_ATTR_NOALIAS && s->frame->side == TGT && is_only_way(s, e, operand))
        return (flags | sp_e_operand_promises(s->op, operand)) & ~(uint32_t)SP_ATTR_NOALIAS;
    return flags | sp_e_operand_promises(s->op, operand);
}

// Each promise is a fact about the event. Src's are assumed, so tgt may keep them or drop them.
static void promise(step *s, const event *e, sp_term token, bool is_total) {
    context *c = s->c;
    const sp_value *op = s->op;
    for (uint32_t i = 0; i < e->operand_count && !sp_e_is_malloc(op) && !is_total; i++)
        sp_e_promise_pointer(s, token, i + 2, sp_arg_attrs(op, i), promised_of_operand(s, e, i));
    uint64_t is_tail = op->flags & SP_TAIL && shows_stack(s, e);
    sp_e_promise_bits(s, token, 0, promised_effects(s, is_total) | is_tail << 63);
    sp_e_promise_bits(s, token, 1,
                      sp_result_attrs(op)->flags & SP_ATTR_NOALIAS && !sp_e_heap_role(op));
    if (op->op == SP_OP_CALL && !sp_e_is_malloc(op))
        sp_e_promise_role(s, token, sp_call_effects(op));
    if (e->labels && op->op != SP_OP_SCOPE)
        sp_c_claim(s, (claim){.region = {c->none, token, token, sp_e_word(c, 1), false},
                              .labels = e->labels});
}

static void hand_over(step *s, uint32_t operand, lane pointer) {
    const sp_value *op = s->op;
    uint32_t flags = sp_e_operand_promises(op, operand);
    const uint32_t against[USES] = {[USE_READ] = SP_ATTR_NO_READ,
                                    [USE_WRITE] = SP_ATTR_NO_WRITE,
                                    [USE_ADDRESS] = SP_ATTR_KEEPS_NO_ADDRESS |
                                                    SP_ATTR_KEEPS_NO_NULLNESS |
                                                    SP_ATTR_RETURNS_NO_ADDRESS,
                                    [USE_FREE] = SP_ATTR_NOFREE};
    for (use how = 0; how < USES; how++)
        if (~flags & against[how])
            sp_e_use(s, pointer, how, true);
    bool as_integer = false;
    for (uint32_t i = 0; i < op->type->lane_count && !(flags & SP_ATTR_RETURNS_NO_ACCESS); i++)
        as_integer |= op->type->lanes[i].type->kind != SP_TYPE_PTR;
    if (as_integer || !(flags & SP_ATTR_KEEPS_NO_ACCESS))
        sp_e_escape(s, pointer.origins, as_integer || !(flags & SP_ATTR_KEEPS_NO_WRITE));
}

// A speculatable callee is defined on any operands, so src's word for that counts everywhere.
static sp_term total_callee(step *s) {
    const sp_value *op = s->op;
    return op->op == SP_OP_CALL && sp_e_effects(op) & SP_FN_SPECULATABLE &&
                   op->args[0]->op == SP_OP_GLOBAL &&
                   !(op->args[0]->global->flags & SP_GLOBAL_UNCERTAIN)
               ? sp_e_global(s->c, op->args[0]->global)->bits
               : NULL;
}

void sp_e_promise_total(step *s) {
    sp_term callee = total_callee(s);
    if (!callee)
        return;
    // What one call alone says may be true only because that call is never reached.
    void **other = sp_map_slot(s->c->arena, &s->frame->total_calls, &callee->id, sizeof callee->id);
    if (*other && sp_e_effects(*other) != sp_e_effects(s->op))
        sp_c_stop(s, "the calls of a speculatable function have different attributes");
    *other = (void *)s->op;
    sp_e_promise_bits(s, callee, 0, sp_e_effects(s->op));
}

static uint64_t barrier_of(const step *s, const way *it, bool is_call) {
    const sp_value *op = s->op;
    bool is_world = it->operand == NO_OPERAND;
    if (is_world && !is_call)
        return it->how & READS ? RELEASES | FREES | RETYPES | OUTDATES : 0;
    if (!(it->how & WRITES) || (!is_call && op->op == SP_OP_LOAD))
        return 0;
    bool frees = !(sp_e_effects(op) & SP_FN_NOFREE) &&
                 (is_world || !(sp_e_operand_promises(op, it->operand) & SP_ATTR_NOFREE));
    return sp_e_retyped_by(s, it->labels) | (is_call ? OUTDATES : 0) | (frees ? FREES : 0);
}

static void raise_barriers(step *s, const event *e) {
    context *c = s->c;
    const sp_value *op = s->op;
    bool is_call = op->op == SP_OP_CALL || sp_e_is_opaque(op);
    // The callee is the same in tgt, whatever is said of it there.
    uint32_t syncs = is_call && s->frame->side == TGT ? 0 : e->syncs,
             freed = op->op == SP_OP_CALL ? sp_call_effects(op)->freed_arg : 0;
    if (freed && e->operands[freed]->object)
        sp_c_barrier(s, e->operands[freed]->origins, FREES | RELEASES | KILLS, NULL);
    if ((!is_call || s->frame->publishes) && syncs & RELEASES)
        sp_c_barrier(s, c->all, RELEASES, NULL);
    // Another thread may free what it is given, whatever the callee promises.
    if (syncs)
        sp_c_barrier(s, s->escapes->readable,
                     syncs | RETYPES | OUTDATES | (syncs & RELEASES ? FREES : 0), NULL);
    for (const way *it = e->ways.at; it < e->ways.at + e->ways.count; it++)
        if (it->region.origins != c->origins.at[HIDDEN].alone &&
            (it->operand != NO_OPERAND || !(syncs & RELEASES)))
            sp_c_barrier(s, it->region.origins, barrier_of(s, it, is_call), NULL);
}

void sp_e_enter_event(step *s, const event *e, sp_term token) {
    context *c = s->c;
    const sp_value *op = s->op;
    bool is_total = total_callee(s) && e->repeatable && e->silent && !op->arg_attrs;
    promise(s, e, token, is_total);
    if (e->repeatable && !is_total)
        sp_c_require(s, SP_T_CALL(c->t, "defined", SP_BOOL, token));
    if (op->op == SP_OP_CALL && !sp_e_is_malloc(op))
        sp_e_require_defined(s, *e->operands[0]);
    if (op->op == SP_OP_SCOPE)
        sp_c_barrier(s, c->none, RESCOPES, e->labels);
    if (op->op == SP_OP_SCOPE || sp_e_is_marker(op) || sp_e_is_malloc(op))
        return;
    for (uint32_t i = op->op == SP_OP_CALL; i < e->operand_count; i++)
        for (uint32_t j = 0; j < e->types[i]->lane_count; j++)
            if (e->operands[i][j].object)
                hand_over(s, i, e->operands[i][j]);
    raise_barriers(s, e);
}
