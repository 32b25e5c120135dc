// Calls, and the other ops in which the world outside acts. Each is described by the same effects:
// a release reads what a call can, an acquire writes it, and a volatile load finds its own bytes.
#include <stdio.h>

#include "verify/exact/encoder.h"

enum {
    ENDS = SP_FN_NOUNWIND | SP_FN_WILLRETURN,
    WRITES_ONLY_ARGS = SP_FN_NO_WRITE & ~SP_FN_NO_WRITE_ARG,
    IGNORES_OTHER = SP_FN_NO_READ_OTHER | SP_FN_NO_WRITE_OTHER,
};

static bool releases(const sp_value *op) {
    return op->op == SP_OP_FENCE || (op->op != SP_OP_LOAD && op->ordering >= SP_RELEASE);
}

static bool acquires(const sp_value *op) {
    bool on_failure = op->op == SP_OP_CMPXCHG && op->aux >= SP_ACQUIRE;
    return on_failure ||
           (op->op != SP_OP_STORE && op->ordering >= SP_ACQUIRE && op->ordering != SP_RELEASE);
}

static uint32_t effects_of(const sp_value *op) {
    if (sp_x_is_opaque(op))
        return 0;
    if (op->op == SP_OP_CALL)
        return sp_call_effects(op)->flags;
    uint32_t effects = SP_FN_NO_READ | SP_FN_NO_WRITE | ENDS | SP_FN_NOFREE;
    effects &= ~(uint32_t)SP_FN_NO_WRITE_HIDDEN;
    if (releases(op))
        effects &= ~(uint32_t)SP_FN_NO_READ_OTHER;
    if (acquires(op))
        effects &= ~(uint32_t)(SP_FN_NO_WRITE_OTHER | SP_FN_NOFREE);
    if (op->flags & SP_VOLATILE && op->op != SP_OP_LOAD)
        effects &= ~(uint32_t)SP_FN_WILLRETURN;
    return effects;
}

static void find_own_bytes(sp_x_side *side, sp_x_call *call) {
    const sp_value *op = call->op;
    bool copies = op->op == SP_OP_MEMCPY || op->op == SP_OP_MEMMOVE;
    if (sp_x_is_opaque(op) ||
        !(copies || op->op == SP_OP_LOAD || op->op == SP_OP_RMW || op->op == SP_OP_CMPXCHG))
        return;
    sp_sym_lane pointer = *call->args[copies];
    const sp_type *type = op->op == SP_OP_CMPXCHG ? op->args[1]->type : op->type;
    call->own = sp_x_at(sp_x_target(side, pointer), pointer.bits);
    call->own_length = copies ? call->args[2]->bits : sp_x_word(side->x, type->size);
}

// A callee that writes nothing and does not unwind has nowhere to keep a pointer.
static bool can_keep(const sp_x_call *call) {
    uint32_t cannot = SP_FN_NO_WRITE | SP_FN_NOUNWIND;
    return (call->effects & cannot) != cannot;
}

static uint32_t argument_promises(const sp_x_call *call, uint32_t arg) {
    uint32_t flags = sp_x_is_opaque(call->op) ? 0 : sp_arg_attrs(call->op, arg)->flags;
    if (flags & SP_ATTR_BYVAL)
        return ~(uint32_t)SP_ATTR_NO_READ;
    if (flags & SP_ATTR_KEEPS_NO_ACCESS)
        flags |= SP_ATTR_KEEPS_NO_WRITE;
    if (call->effects & SP_FN_NO_READ_ARG)
        flags |= SP_ATTR_NO_READ;
    if (call->effects & SP_FN_NO_WRITE_ARG)
        flags |= SP_ATTR_NO_WRITE | SP_ATTR_NOFREE;
    if (call->effects & SP_FN_NOFREE)
        flags |= SP_ATTR_NOFREE;
    if (!can_keep(call))
        flags |= SP_ATTR_KEEPS_NO_ACCESS | SP_ATTR_KEEPS_NO_WRITE;
    if (!call->op->type->lane_count)
        flags |= SP_ATTR_RETURNS_NO_ACCESS | SP_ATTR_RETURNS_NO_ADDRESS;
    return flags;
}

typedef enum { SHOW_CONTENTS, CAPTURE, LEND } handing;

static void hand_over(sp_x_side *side, sp_x_call *call, sp_sym_lane pointer, uint32_t promises,
                      handing stage) {
    sp_encoder *x = side->x;
    sp_term object = sp_x_object_of(x, pointer.provenance);
    bool kept = !(promises & SP_ATTR_KEEPS_NO_ACCESS);
    bool returned = !(promises & SP_ATTR_RETURNS_NO_ACCESS);
    if (stage == SHOW_CONTENTS && !(promises & SP_ATTR_NO_READ))
        sp_x_spill(side, object);
    bool as_integer = returned && !sp_type_has_pointer(call->op->type);
    if (stage == CAPTURE && (as_integer || !(promises & SP_ATTR_KEEPS_NO_WRITE)))
        sp_x_escape(side, object);
    else if (stage == CAPTURE && kept)
        sp_x_escape_for_reading(side, object);
    if (stage != LEND)
        return;
    if (returned)
        call->known = sp_x_with_object(x, call->known, object, sp_x_true(x));
    // A later callee can do anything with a pointer that this one keeps.
    uint32_t lapsed = kept ? SP_ATTR_NO_READ | SP_ATTR_NO_WRITE | SP_ATTR_NOFREE : 0;
    sp_x_use_pointer(side, pointer.provenance, promises & ~lapsed);
    sp_x_lend_pointer(side, pointer, promises);
}

static void hand_over_all(sp_x_side *side, sp_x_call *call, handing stage) {
    const sp_value *op = call->op;
    if (op->op != SP_OP_CALL && !sp_x_is_opaque(op))
        return;
    for (uint32_t i = op->op == SP_OP_CALL; i < op->arg_count; i++)
        for (uint32_t lane = 0; lane < op->args[i]->type->lane_count; lane++)
            if (call->args[i][lane].provenance)
                hand_over(side, call, call->args[i][lane], argument_promises(call, i), stage);
}

static void pass_arguments(sp_x_side *side, sp_x_call *call) {
    hand_over_all(side, call, SHOW_CONTENTS);
    call->visible = side->escaped;
    hand_over_all(side, call, CAPTURE);
    call->known = side->escaped;
    hand_over_all(side, call, LEND);
}

static void check_operands(sp_x_side *side, const sp_x_call *call) {
    sp_encoder *x = side->x;
    const sp_value *op = call->op;
    for (uint32_t i = op->op == SP_OP_CALL; i < op->arg_count; i++)
        for (uint32_t lane = 0; lane < op->args[i]->type->lane_count; lane++)
            if (call->args[i][lane].provenance &&
                !sp_sym_has_objects(&side->symbolic, op->args[i]->type->lanes[lane].type))
                sp_x_stop(x, "memory in other address spaces is not modelled");
    if (op->op != SP_OP_CALL || x->stopped)
        return;
    sp_x_undefined(side, sp_x_ill_defined(&side->symbolic, *call->args[0]));
    if (op->args[0]->op != SP_OP_GLOBAL && !side->func->null_is_valid &&
        (side->index == SP_X_AFTER || !op->args[0]->type->space))
        sp_x_undefined(side, sp_t_is_zero(x->t, call->args[0]->bits));
    for (uint32_t i = 1; i < op->arg_count; i++)
        if (sp_arg_attrs(op, i)->flags & SP_ATTR_BYVAL)
            sp_x_access(side, *call->args[i], sp_x_word(x, sp_arg_attrs(op, i)->pointee_size), 1,
                        false);
}

// A `noalias` result is null, or points into an object that nothing else has reached.
static sp_sym_value new_object_result(sp_x_side *side, sp_sym_lane any) {
    sp_encoder *x = side->x;
    uint32_t index = sp_x_new_noalias(x, side->op);
    x->objects.at[index].is_result = true;
    any.provenance =
        sp_t_ite(x->t, sp_t_is_zero(x->t, any.bits), sp_t_const(x->t, SP_PROVENANCE_BITS, 0),
                 sp_x_pointer_to(side, index).provenance);
    sp_term object = sp_x_object_of(x, any.provenance);
    sp_x_remember(x, (sp_x_key){.kind = SP_X_MEMO_NEVER_WILD, .a = object}, object);
    return sp_memdup(&x->t->arena, &any, sizeof any);
}

static bool returns_new_object(const sp_x_side *side, const sp_x_call *call) {
    const sp_value *op = call->op;
    return side->index == SP_X_BEFORE && sp_result_attrs(op)->flags & SP_ATTR_NOALIAS &&
           op->type->kind == SP_TYPE_PTR && !op->type->space && !side->func->null_is_valid &&
           !(call->effects & SP_FN_NO_WRITE_HIDDEN) && !sp_x_is_opaque(op);
}

static void invent_outcome(sp_x_side *side, sp_x_call *call) {
    sp_encoder *x = side->x;
    const sp_value *op = call->op;
    call->unwinds = call->effects & SP_FN_NOUNWIND || op->op != SP_OP_CALL
                        ? sp_x_false(x)
                        : sp_t_var(x->t, "unwinds", SP_BOOL);
    call->never_returns =
        call->effects & SP_FN_WILLRETURN ? sp_x_false(x) : sp_t_var(x->t, "never returns", SP_BOOL);
    if (op->op != SP_OP_CALL && !sp_x_is_opaque(op))
        return;
    bool may_be_undef = sp_x_is_opaque(op);
    sp_sym_value any = sp_x_unknown(&side->symbolic, "result", op->type, may_be_undef, 0, NULL);
    call->result = returns_new_object(side, call)
                       ? new_object_result(side, *any)
                       : sp_x_nameable_value(x, op->type, any, call->known);
    for (uint32_t i = 1; i < op->arg_count; i++)
        if (sp_arg_attrs(op, i)->flags & SP_ATTR_RETURNED &&
            sp_type_equal(op->args[i]->type, op->type))
            call->result = call->args[i];
}

static void follow_links(sp_x_side *side, sp_x_call *call) {
    sp_terms *t = side->x->t;
    const sp_x_call *last = call->links.at[call->links.count - 1].model;
    sp_term unwinds = last->unwinds, never_returns = last->never_returns;
    sp_sym_value result = last->result;
    for (uint32_t i = call->links.count - 1; i--;) {
        sp_x_link link = call->links.at[i];
        unwinds = sp_t_ite(t, link.when, link.model->unwinds, unwinds);
        never_returns = sp_t_ite(t, link.when, link.model->never_returns, never_returns);
        result = sp_x_choose_value(&side->symbolic, call->op->type, link.when, link.model->result,
                                   result);
    }
    call->unwinds = unwinds;
    call->never_returns = never_returns;
    call->result = result;
}

// What a call touches is known only byte by byte, so its tags are checked at the probe.
static void note_tags(sp_x_side *side, const sp_x_call *call) {
    sp_encoder *x = side->x;
    if (!call->op->tags || (call->op->op != SP_OP_CALL && !sp_x_is_opaque(call->op)))
        return;
    const sp_x_call *model = call->links.at[call->links.count - 1].model;
    char name[32];
    snprintf(name, sizeof name, "call %u reads", model->number);
    sp_term reads = sp_x_may_read(x, call, x->probe);
    if (call->links.count == 1)
        reads = sp_t_and(x->t, reads,
                         SP_T_CALL(x->t, name, SP_BOOL, x->probe.object, x->probe.address));
    sp_x_note_tags(side, (sp_x_tagged){call->op, side->now.reach, x->probe, sp_x_word(x, 1), reads,
                                       sp_x_call_writes(x, call, x->probe, NULL), NULL});
}

static void count_event(sp_x_side *side, const sp_x_call *call) {
    sp_x_state *now = &side->now;
    now->events = sp_t_offset(side->x->t, now->events, 1);
    now->fewest++;
    now->most++;
    now->thrown = now->events;
    if (!(call->effects & SP_FN_NO_WRITE_HIDDEN))
        now->hidden = now->events;
}

// Those of the pad that a caught call unwinds to. They decide whether it takes an exception.
static const char *clauses_of(const sp_value *call) {
    SP_EACH_VALUE(op, call->block->succs.at[1])
        if (op->op == SP_OP_LANDING && op->text)
            return op->text;
    return "";
}

void sp_x_unwind(sp_x_side *side, sp_term when, sp_x_state *unwound) {
    sp_encoder *x = side->x;
    sp_term caught = sp_t_bool(x->t, unwound);
    if (unwound && sp_may_unwind_out(side->op))
        caught = SP_T_CALL(x->t, clauses_of(side->op), SP_BOOL, side->now.thrown);
    sp_x_leave(side, SP_X_UNWIND, sp_x_unless(x, when, caught), NULL);
    if (unwound) {
        *unwound = side->now;
        unwound->reach = SP_T_ALL(x->t, side->now.reach, when, caught);
    }
    side->now.reach = sp_x_unless(side->x, side->now.reach, when);
}

static void take_exits(sp_x_side *side, const sp_x_call *call, sp_x_state *unwound) {
    sp_encoder *x = side->x;
    sp_x_leave(side, SP_X_HALT, call->never_returns, NULL);
    side->now.reach = sp_x_unless(x, side->now.reach, call->never_returns);
    sp_x_unwind(side, call->unwinds, unwound);
    if (call->effects & SP_FN_NORETURN) {
        sp_x_undefined(side, sp_x_true(x));
        side->now.reach = sp_x_false(x);
    }
}

sp_sym_value sp_x_run_call(sp_x_side *side, const sp_sym_value *args, sp_x_state *unwound) {
    sp_encoder *x = side->x;
    sp_x_call *call = SP_NEW(&x->t->arena, sp_x_call);
    *call =
        (sp_x_call){.op = side->op,
                    .args = args,
                    .side = side->index,
                    .number = x->sides[SP_X_BEFORE].calls.count + x->sides[SP_X_AFTER].calls.count,
                    .state = side->now,
                    .effects = effects_of(side->op)};
    uint32_t quiet = ENDS | WRITES_ONLY_ARGS;
    call->is_event = (call->effects & quiet) != quiet;
    call->synchronizes = call->is_event && !(call->effects & SP_FN_NOSYNC) &&
                         (call->effects & IGNORES_OTHER) != IGNORES_OTHER;
    check_operands(side, call);
    if (x->stopped)
        return NULL;
    find_own_bytes(side, call);
    pass_arguments(side, call);
    sp_x_use_effects(side, call->effects | SP_FN_NO_READ_ARG | SP_FN_NO_WRITE_ARG | ENDS);
    invent_outcome(side, call);
    sp_x_link_call(side, call);
    follow_links(side, call);
    note_tags(side, call);
    sp_x_let_retype(side, call);
    SP_PUSH(&x->t->arena, side->calls, call);
    SP_PUSH(&x->t->arena, side->steps,
            (sp_x_step){.op = side->op, .reach = side->now.reach, .call = call});
    sp_x_change_memory(side, (sp_x_change){.kind = SP_X_CALL, .call = call});
    if (call->is_event)
        count_event(side, call);
    take_exits(side, call, unwound);
    return call->result;
}

// A pad that only cleans up gets the exception that would have passed by.
sp_sym_value sp_x_exception(sp_x_side *side, const sp_type *type, const char *clauses,
                            sp_term thrown, sp_x_escapes known) {
    sp_encoder *x = side->x;
    if (!clauses || !*clauses)
        clauses = "cleanup";
    sp_term args[] = {thrown, SP_T_CALL(x->t, clauses, SP_X_COUNT_BITS, sp_x_false(x))};
    return sp_x_nameable_value(
        x, type, sp_x_unknown(&side->symbolic, "exception", type, false, 2, args), known);
}
