// When a callee cannot tell two calls apart: they are alike, their arguments refine, and so do the
// bytes that it sees. Bytes are compared at the probe, one address that the solver picks.
#include "core/ir/compare.h"
#include "verify/exact/encoder.h"

typedef struct comparison {
    sp_encoder *x;
    const sp_x_call *model, *call;
    sp_term guard;
    sp_x_obligations *list;
} comparison;

static sp_term lane_refines(sp_encoder *x, sp_sym_lane before, sp_sym_lane after) {
    sp_terms *t = x->t;
    sp_term fixed = sp_t_not(t, before.undef);
    if (sp_grants(x->options->granted, SP_LOOSE_UNINIT_TO_POISON))
        before.poison = sp_t_or(t, before.poison, sp_t_is_zero(t, fixed));
    if (x->only_values)
        before.poison = sp_t_or(t, before.poison, after.poison);
    sp_term agrees =
        SP_T_ALL(t, sp_t_is_zero(t, sp_t_and(t, after.undef, fixed)),
                 sp_t_eq(t, sp_t_and(t, before.bits, fixed), sp_t_and(t, after.bits, fixed)));
    if (before.provenance)
        agrees = sp_t_and(
            t, agrees,
            sp_t_or(t, sp_t_is_zero(t, fixed), sp_t_eq(t, before.provenance, after.provenance)));
    if (before.poison == after.poison)
        return sp_t_or(t, before.poison, agrees);
    return sp_t_or(t, before.poison, sp_t_and(t, sp_t_not(t, after.poison), agrees));
}

sp_term sp_x_value_differs(sp_encoder *x, const sp_type *type, sp_sym_value before,
                           sp_sym_value after) {
    sp_term all = sp_t_bool(x->t, true);
    for (uint32_t i = 0; i < type->lane_count; i++)
        all = sp_t_and(x->t, all, lane_refines(x, before[i], after[i]));
    return sp_t_not(x->t, all);
}

static sp_term byte_refines(sp_encoder *x, sp_sym_byte before, sp_sym_byte after) {
    sp_terms *t = x->t;
    if (sp_grants(x->options->granted, SP_LOOSE_UNINIT_TO_POISON))
        before.poison = sp_t_or(t, before.poison, before.undef);
    if (x->only_values)
        before.poison = sp_t_or(t, before.poison, after.poison);
    sp_term fixed = sp_t_not(t, sp_t_or(t, before.poison, before.undef));
    sp_term no_worse = sp_t_bool(t, true);
    if (before.poison != after.poison)
        no_worse = sp_t_is_zero(t, sp_t_and(t, after.poison, sp_t_not(t, before.poison)));
    if (before.undef != after.undef)
        no_worse = sp_t_and(t, no_worse, sp_t_is_zero(t, sp_t_and(t, after.undef, fixed)));
    sp_term same_pointer = sp_t_and(t, sp_t_eq(t, before.provenance, after.provenance),
                                    sp_t_eq(t, before.part, after.part));
    return SP_T_ALL(
        t, no_worse, sp_t_eq(t, sp_t_and(t, before.data, fixed), sp_t_and(t, after.data, fixed)),
        SP_T_ANY(t, same_pointer, sp_t_is_zero(t, before.provenance), sp_t_is_zero(t, fixed)));
}

sp_term sp_x_byte_differs(sp_encoder *x, sp_sym_byte before, sp_sym_byte after) {
    return sp_t_not(x->t, byte_refines(x, before, after));
}

// The promises that the callee must keep. Those about the value are checked on each side.
static sp_attrs callee_promises(const sp_attrs *attrs) {
    uint32_t of_value = SP_ATTR_NOUNDEF | SP_ATTR_NONNULL;
    return (sp_attrs){.flags = attrs->flags & ~of_value,
                      .extent_arg = attrs->extent_arg,
                      .align = attrs->flags & SP_ATTR_BYVAL ? attrs->align : 0,
                      .pointee_size = attrs->pointee_size,
                      .initializes_count = attrs->initializes_count,
                      .initializes = attrs->initializes,
                      .abi = attrs->abi};
}

static bool promises_no_more(const sp_attrs *model, const sp_attrs *attrs, uint32_t checked) {
    sp_attrs strong = callee_promises(model), weak = callee_promises(attrs);
    strong.flags |= checked;
    return sp_attrs_imply(&strong, &weak);
}

bool sp_x_like_calls(const sp_x_call *model, const sp_x_call *call) {
    const sp_value *a = model->op, *b = call->op;
    if (a->op != b->op || a->arg_count != b->arg_count || !sp_type_equal(a->type, b->type) ||
        (a->flags ^ b->flags) & ~(uint32_t)(SP_PROMISE_FLAGS | SP_NONTEMPORAL) ||
        a->ordering != b->ordering || a->aux != b->aux || !sp_text_equal(a->text, b->text) ||
        ((sp_x_is_opaque(a) || b->unmodelled) && !sp_text_equal(a->unmodelled, b->unmodelled)) ||
        !promises_no_more(sp_result_attrs(a), sp_result_attrs(b), 0))
        return false;
    for (uint32_t i = 0; i < a->arg_count; i++)
        if (!sp_type_equal(a->args[i]->type, b->args[i]->type) ||
            (a->op == SP_OP_CALL &&
             !promises_no_more(sp_arg_attrs(a, i), sp_arg_attrs(b, i),
                               a->args[i]->type->kind == SP_TYPE_PTR ? SP_ATTR_NOALIAS : 0)) ||
            (sp_x_is_opaque(a) && !sp_attrs_imply(sp_arg_attrs(a, i), sp_arg_attrs(b, i))))
            return false;
    if (sp_x_is_opaque(a) && (b->align > a->align || b->source_align > a->source_align))
        return false;
    if (a->op != SP_OP_CALL)
        return true;
    bool both_named = a->args[0]->op == SP_OP_GLOBAL && b->args[0]->op == SP_OP_GLOBAL;
    return (!both_named || sp_text_equal(a->args[0]->global->name, b->args[0]->global->name)) &&
           sp_effects_imply(sp_call_effects(a), sp_call_effects(b));
}

static void differ(const comparison *c, const char *what, sp_term when, sp_term context) {
    sp_x_oblige(
        c->x, c->list,
        (sp_x_obligation){what, c->call->op, sp_t_and(c->x->t, c->guard, when), context, false});
}

static sp_x_side *side_of(const comparison *c, const sp_x_call *call) {
    return &c->x->sides[call->side];
}

static sp_x_place place_of(const comparison *c, const sp_x_call *call, uint32_t arg) {
    return sp_x_at(sp_x_target(side_of(c, call), *call->args[arg]), call->args[arg]->bits);
}

static void compare_copies(const comparison *c, uint32_t arg) {
    sp_encoder *x = c->x;
    sp_term offset = x->probe.address;
    sp_x_place before = place_of(c, c->model, arg), after = place_of(c, c->call, arg);
    before.address = sp_t_add(x->t, before.address, offset);
    after.address = sp_t_add(x->t, after.address, offset);
    sp_term size = sp_x_word(x, sp_arg_attrs(c->model->op, arg)->pointee_size);
    sp_term differs = sp_x_byte_differs(x, sp_x_read(x, c->model->state.memory, before),
                                        sp_x_read(x, c->call->state.memory, after));
    differ(c, "a byval argument differs", sp_t_and(x->t, sp_t_ult(x->t, offset, size), differs),
           NULL);
}

static sp_term writes_through(const comparison *c, uint32_t arg) {
    return sp_x_may_write(c->x, c->model, sp_x_at(place_of(c, c->model, arg).object, NULL));
}

// Whether the callee could notice that two arguments lie differently to each other.
static sp_term tangled(const comparison *c, uint32_t arg, uint32_t other) {
    sp_encoder *x = c->x;
    sp_terms *t = x->t;
    sp_term moved = sp_x_moved(x, c->model, c->call, other);
    sp_x_place a = place_of(c, c->model, arg), b = place_of(c, c->model, other);
    sp_x_place new_a = place_of(c, c->call, arg), new_b = place_of(c, c->call, other);
    sp_term together = sp_x_same_object(x, a.object, b.object);
    sp_term now_together = sp_x_same_object(x, new_a.object, new_b.object);
    sp_term in_step = SP_T_ALL(
        t, moved, now_together,
        sp_t_eq(t, sp_t_sub(t, a.address, b.address), sp_t_sub(t, new_a.address, new_b.address)));
    sp_term written = sp_t_or(t, writes_through(c, arg), writes_through(c, other));
    return sp_t_ite(t, together, sp_t_not(t, in_step), sp_t_and(t, now_together, written));
}

// The callee may rely on the alignment of the local that it used to get.
static sp_term less_aligned(const comparison *c, uint32_t arg) {
    sp_encoder *x = c->x;
    sp_x_place before = place_of(c, c->model, arg);
    sp_term shift = sp_t_sub(x->t, c->call->args[arg]->bits, before.address), any = sp_x_false(x);
    for (uint32_t i = 0; i < x->objects.count; i++) {
        const sp_x_object *object = &x->objects.at[i];
        uint64_t align = object->kind == SP_X_LOCAL ? object->op->align : object->align;
        sp_term is = sp_x_is_object(x, before.object, i);
        if (!sp_t_is_false(is))
            any = sp_t_or(x->t, any, sp_x_unless(x, is, sp_x_aligned(x, shift, align)));
    }
    return any;
}

// A moved argument must be the only way to its old object, and its new one must be out of the
// callee's reach, unless neither is written.
static void check_move(const comparison *c, uint32_t arg, sp_term moved) {
    sp_encoder *x = c->x;
    sp_terms *t = x->t;
    const sp_value *op = c->model->op;
    sp_sym_lane pointer = *c->call->args[arg];
    sp_x_call without_arguments = *c->model;
    without_arguments.effects |= SP_FN_NO_READ_ARG | SP_FN_NO_WRITE_ARG;
    sp_x_place old = sp_x_at(place_of(c, c->model, arg).object, NULL);
    sp_x_place new = sp_x_at(place_of(c, c->call, arg).object, NULL);
    sp_term writes = writes_through(c, arg), reads = sp_x_may_read(x, c->model, old);
    sp_x_side *after = side_of(c, c->call);
    sp_term wrong = SP_T_ANY(
        t, sp_x_ill_defined(&after->symbolic, pointer), less_aligned(c, arg),
        sp_x_may_read(x, &without_arguments, old), sp_x_may_write(x, &without_arguments, old),
        sp_x_may_write(x, &without_arguments, new),
        sp_t_and(t, writes, sp_x_may_read(x, &without_arguments, new)),
        sp_t_and(t, writes,
                 sp_t_or(t, sp_x_forbidden(after, pointer, true), sp_x_read_only(x, new.object))),
        sp_t_and(t, reads, sp_x_forbidden(after, pointer, false)));
    if (!(sp_arg_attrs(op, arg)->flags & SP_ATTR_KEEPS_NO_NULLNESS))
        wrong = sp_t_or(
            t, wrong,
            sp_t_xor(t, sp_t_is_zero(t, c->model->args[arg]->bits), sp_t_is_zero(t, pointer.bits)));
    for (uint32_t i = 1; i < op->arg_count; i++) {
        if (i == arg || !sp_type_has_pointer(op->args[i]->type) ||
            sp_arg_attrs(op, i)->flags & SP_ATTR_BYVAL)
            continue;
        wrong = sp_t_or(t, wrong,
                        op->args[i]->type->kind == SP_TYPE_PTR ? tangled(c, arg, i) : sp_x_true(x));
    }
    differ(c, "a callee could notice that its argument has moved", sp_t_and(t, moved, wrong), NULL);
}

// For a `noalias` that after adds: the callee has no other way to the object, or never writes it.
static void check_exclusive(const comparison *c, uint32_t arg) {
    sp_encoder *x = c->x;
    sp_x_place object = sp_x_at(place_of(c, c->model, arg).object, NULL);
    sp_x_call others = *c->model;
    sp_sym_value *args = sp_memdup(&x->t->arena, others.args, others.op->arg_count * sizeof *args);
    sp_sym_lane withheld = *args[arg];
    withheld.poison = sp_x_true(x);
    args[arg] = &withheld;
    others.args = args;
    sp_term aliased =
        sp_t_or(x->t, sp_x_may_read(x, &others, object), sp_x_may_write(x, &others, object));
    differ(c, "an argument that becomes noalias has an alias",
           sp_t_and(x->t, aliased, writes_through(c, arg)), NULL);
}

// Passing one local where before passes another suggests that they should be twins.
static void note_stand_in(const comparison *c, uint32_t arg) {
    sp_encoder *x = c->x;
    if (c->list != &x->obligations || x->stand_in ||
        c->model->op->args[arg]->type->kind != SP_TYPE_PTR)
        return;
    sp_term old = place_of(c, c->model, arg).object, new = place_of(c, c->call, arg).object;
    if (old == new || !sp_t_is_true(sp_x_is_kind(x, old, SP_X_LOCAL)) ||
        !sp_t_is_true(sp_x_is_kind(x, new, SP_X_LOCAL)) || !sp_t_is_const(old) ||
        !sp_t_is_const(new))
        return;
    const sp_x_object *stand_in = &x->objects.at[new->value - SP_X_MADE];
    x->stood_for = x->objects.at[old->value - SP_X_MADE].op;
    x->stand_in =
        stand_in->size[SP_X_BEFORE] ? x->twins->of[SP_X_BEFORE][stand_in->op->id] : stand_in->op;
}

static void compare_argument(const comparison *c, uint32_t arg) {
    sp_encoder *x = c->x;
    if (c->model->op->op == SP_OP_CALL && sp_arg_attrs(c->model->op, arg)->flags & SP_ATTR_BYVAL) {
        compare_copies(c, arg);
        return;
    }
    sp_term moved = arg ? sp_x_moved(x, c->model, c->call, arg) : sp_x_false(x);
    sp_term differs = sp_x_value_differs(x, c->model->op->args[arg]->type, c->model->args[arg],
                                         c->call->args[arg]);
    differ(c, "an operand of an event or call differs", sp_x_unless(x, differs, moved), NULL);
    uint32_t added =
        sp_arg_attrs(c->call->op, arg)->flags & ~sp_arg_attrs(c->model->op, arg)->flags;
    if (c->call->op->op == SP_OP_CALL && added & SP_ATTR_NOALIAS)
        check_exclusive(c, arg);
    if (sp_t_is_false(moved))
        note_stand_in(c, arg);
    else
        check_move(c, arg, moved);
}

static sp_term seen_byte_differs(const void *context, sp_x_place place) {
    const comparison *c = context;
    sp_encoder *x = c->x;
    sp_term reads = sp_t_and(x->t, c->guard, sp_x_may_read(x, c->model, place));
    if (sp_t_is_false(reads))
        return reads;
    sp_x_place moved = sp_x_moved_place(x, c->model, c->call, place);
    return sp_t_and(x->t, reads,
                    sp_x_byte_differs(x, sp_x_read(x, c->model->state.memory, place),
                                      sp_x_read(x, c->call->state.memory, moved)));
}

static void compare_memory(const comparison *c, uint32_t part) {
    sp_encoder *x = c->x;
    sp_terms *t = x->t;
    const sp_x_call *model = c->model, *call = c->call;
    sp_x_place place = sp_x_probe(x, part);
    sp_term touches = sp_t_or(t, sp_x_may_read(x, model, place), sp_x_may_write(x, model, place));
    if (sp_t_is_false(touches))
        return;
    sp_x_place moved = sp_x_moved_place(x, model, call, place);
    sp_term one = sp_x_word(x, 1), inside = sp_x_inside(side_of(c, model), place, one);
    sp_term alive = sp_x_alive(x, model->state.memory, place.object);
    sp_term lost = sp_t_or(t, sp_x_unless(x, inside, sp_x_inside(side_of(c, call), moved, one)),
                           sp_x_unless(x, alive, sp_x_alive(x, call->state.memory, moved.object)));
    if (call->op->flags & SP_TAIL)
        lost = sp_t_or(t, lost, sp_x_is_on_stack(x, moved.object));
    differ(c, "memory that a callee can use is out of its reach", sp_t_and(t, touches, lost),
           sp_t_and(t, inside, alive));
    sp_term early =
        sp_x_unless(x, sp_x_awaits_at_call(x, call, moved), sp_x_awaits_at_call(x, model, place));
    differ(c, "a callee may use bytes that are not yet initialized", sp_t_and(t, touches, early),
           sp_t_and(t, inside, alive));
    sp_x_oblige_bytes(x, c->list,
                      &(sp_x_byte_rule){"a byte that an event or call sees differs", call->op,
                                        model->side, model->state.memory, call->state.memory,
                                        seen_byte_differs, c},
                      part);
}

void sp_x_call_differences(sp_encoder *x, const sp_x_call *model, const sp_x_call *call,
                           sp_term guard, sp_x_obligations *list) {
    if (sp_t_is_false(guard))
        return;
    sp_x_call calls[] = {*model, *call};
    for (size_t i = 0; i < SP_COUNT_OF(calls); i++)
        calls[i].state.memory = sp_x_on_path(x, calls[i].state.memory, guard);
    comparison c = {x, &calls[0], &calls[1], guard, list};
    for (uint32_t i = 0; i < model->op->arg_count; i++)
        compare_argument(&c, i);
    // Two events with one number have the same history.
    bool same_history = model->side != call->side && model->is_event && call->is_event;
    if (!same_history && !(model->effects & SP_FN_NO_READ_HIDDEN))
        differ(&c, "a call sees another state of the world",
               sp_t_ne(x->t, model->state.hidden, call->state.hidden), NULL);
    for (uint32_t part = 0; part <= x->objects.count; part++)
        compare_memory(&c, part);
}
