// How an event ends: its result, the object that it makes, and where the function goes on.
#include "verify/semantics/effects.h"

static value new_object(step *s, const event *e, sp_term token, bool alone) {
    context *c = s->c;
    const origins *made = c->origins.at[s->frame->origin_of[s->op->id] + alone].alone;
    lane *pointer = (lane *)sp_e_unknown(c, "result", token, s->op->type, made);
    if (sp_e_allocates(s->op))
        *pointer = sp_e_pointer(c, pointer->bits, pointer->object, made);
    // Where tgt has no such allocation, src's is taken to succeed if it can.
    if (sp_e_allocates(s->op) && (alone || s->op->op == SP_OP_LOCAL))
        sp_c_know(s, sp_t_implies(c->t, sp_t_sle(c->t, sp_e_word(c, 0), e->size),
                                  sp_t_and(c->t,
                                           !alone && s->op->type->space
                                               ? sp_t_bool(c->t, true)
                                               : sp_t_nonzero(c->t, pointer->bits),
                                           sp_e_aligned(c, pointer->bits, s->op->align))));
    return pointer;
}

value sp_e_event_result(step *s, const event *e, sp_term token, bool alone) {
    context *c = s->c;
    const sp_value *op = s->op;
    uint32_t effects = sp_e_effects(op);
    bool is_new = sp_result_attrs(op)->flags & SP_ATTR_NOALIAS && op->op == SP_OP_CALL &&
                  !sp_e_is_opaque(op) && op->type->kind == SP_TYPE_PTR && !op->type->space &&
                  !(effects & SP_FN_NO_WRITE_HIDDEN);
    if ((sp_e_allocates(op) || is_new) && (op->op == SP_OP_LOCAL || !c->symbolic.null_is_valid))
        return new_object(s, e, token, alone);
    const origins *from = s->escapes->readable;
    for (uint32_t i = 1; op->op == SP_OP_CALL && i < e->operand_count; i++) {
        uint32_t flags = sp_e_operand_promises(op, i);
        if (flags & SP_ATTR_RETURNED && sp_type_equal(e->types[i], op->type))
            return e->operands[i];
        for (uint32_t j = 0; j < e->types[i]->lane_count && !(flags & SP_ATTR_RETURNS_NO_ACCESS);
             j++)
            if (e->operands[i][j].object)
                from = sp_origins_or(&c->sets, from, e->operands[i][j].origins);
    }
    return sp_e_unknown(c, "result", token, op->type, from);
}

// "Object Lifetime", and `allockind`: a block is new memory, unless it is null.
static void begin_object(step *s, const event *e, lane pointer) {
    context *c = s->c;
    const sp_value *op = s->op;
    if (op->op == SP_OP_LOCAL) {
        sp_e_renew(s, pointer, s->frame->starts_dead[op->id] ? c->poison_byte : c->undef_byte, 0);
        return;
    }
    sp_term succeeds = sp_t_nonzero(c->t, pointer.bits);
    content moved = sp_c_contents(s, (region){0});
    bool is_zeroed = sp_e_heap_role(op) == SP_HEAP_ALLOC_ZEROED;
    sp_e_renew(s, pointer, is_zeroed && !c->resizes ? c->zero_byte : c->undef_byte, 0);
    // What lies past its end shows when it grows.
    if (is_zeroed && c->resizes)
        sp_c_write(s, sp_e_region(pointer, e->size),
                   (content){.kind = FILLED, .byte = c->zero_byte}, NULL, NULL);
    sp_c_grant(
        s, (claim){.region = sp_e_region(pointer, e->size), .right = MAY_WRITE, .guard = succeeds});
    if (sp_e_heap_role(op) != SP_HEAP_REALLOC)
        return;
    // 'realloc' moves the bytes. If it fails, the old block stays, unless the size was zero.
    lane old = *e->operands[sp_call_effects(op)->freed_arg];
    moved.from = sp_e_region(old, NULL);
    sp_term had = sp_e_size_of(c, old.object),
            kept = sp_t_ite(c->t, sp_t_ult(c->t, had, e->size), had, e->size);
    sp_c_write(s, sp_e_region(pointer, kept), moved, NULL, sp_t_nonzero(c->t, old.bits));
    sp_c_write(s, (region){.origins = old.origins, .object = old.object},
               (content){.kind = FILLED, .byte = c->poison_byte}, NULL,
               sp_t_or(c->t, succeeds, sp_t_is_zero(c->t, e->size)));
}

void sp_e_leave_event(step *s, const event *e, value result) {
    const sp_value *op = s->op;
    if (sp_e_allocates(op) && sp_origins_meet(result->origins, s->c->outer) &&
        (sp_e_heap_role(op) == SP_HEAP_ALLOC_ZEROED || sp_e_moves_block(op)))
        sp_c_stop(s, "a zeroed block is not modelled where null is valid");
    if (sp_e_allocates(op) && !sp_origins_meet(result->origins, s->c->outer))
        begin_object(s, e, *result);
    if (op->type->lane_count)
        sp_c_set(s, op, sp_e_promised(s, op->type, result, sp_result_attrs(op), false));
}

outcome sp_e_event_outcome(const step *s, ending how) {
    const sp_value *next = s->op->next;
    bool has_landing = s->op->op == SP_OP_CALL && next->op == SP_OP_CAUGHT;
    if (how == PASSES_BY || (how == IS_CAUGHT && !has_landing))
        return (outcome){.next = &sp_e_unwinding};
    return has_landing ? (outcome){.edge = how == IS_CAUGHT} : (outcome){.next = sp_e_skip(next)};
}
