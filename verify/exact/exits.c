// The ways out. Wherever before leaves, after must leave by the same way, after as many events,
// with a result and memory that refine before's.
#include "verify/exact/encoder.h"

static void keep_promises(sp_x_side *side, sp_x_exit_kind kind) {
    static const uint32_t broken_by[] = {[SP_X_RETURN] = SP_FN_NORETURN,
                                         [SP_X_UNWIND] = SP_FN_NOUNWIND,
                                         [SP_X_PANIC] = 0,
                                         [SP_X_HALT] = SP_FN_WILLRETURN};
    if (side->func->effects.flags & broken_by[kind])
        sp_x_undefined(side, sp_x_true(side->x));
    if (kind == SP_X_HALT)
        sp_x_use_effects(side, ~(uint32_t)SP_FN_MUSTPROGRESS);
}

static bool is_argument(const sp_x_object *object) {
    return object->kind == SP_X_NOALIAS && !object->is_result;
}

// The caller gets the values, and what lies in its noalias arguments.
static void show_caller(sp_x_side *side, const sp_sym_value *values) {
    sp_encoder *x = side->x;
    const sp_value *op = side->op;
    for (uint32_t i = 0; values && i < op->arg_count; i++) {
        sp_x_escape_value(side, op->args[i]->type, values[i]);
        uint32_t kept = op->op == SP_OP_RETURN
                            ? ~(uint32_t)(SP_ATTR_RETURNS_NO_ACCESS | SP_ATTR_RETURNS_NO_ADDRESS)
                            : 0;
        for (uint32_t lane = 0; lane < op->args[i]->type->lane_count; lane++)
            if (values[i][lane].provenance)
                sp_x_use_pointer(side, values[i][lane].provenance, kept);
    }
    for (uint32_t i = 0; i < x->objects.count; i++)
        if (is_argument(&x->objects.at[i]))
            sp_x_escape(side, x->objects.at[i].number);
}

void sp_x_leave(sp_x_side *side, sp_x_exit_kind kind, sp_term when, const sp_sym_value *values) {
    sp_encoder *x = side->x;
    sp_term reach = side->now.reach;
    sp_x_escapes escaped = side->escaped;
    side->now.reach = sp_t_and(x->t, reach, when);
    if (!sp_t_is_false(side->now.reach)) {
        keep_promises(side, kind);
        show_caller(side, values);
        SP_PUSH(&x->t->arena, side->exits,
                (sp_x_exit){kind, side->op, values, side->now, side->escaped});
    }
    side->now.reach = reach;
    side->escaped = escaped;
}

static uint32_t value_count(const sp_x_exit *exit) {
    return exit->values ? exit->op->arg_count : 0;
}

static bool like_exits(const sp_x_exit *a, const sp_x_exit *b) {
    if (a->kind != b->kind || a->state.most < b->state.fewest || b->state.most < a->state.fewest)
        return false;
    if (a->kind == SP_X_UNWIND && (!a->values || !b->values))
        return true;
    if (value_count(a) != value_count(b) || !a->values != !b->values)
        return false;
    for (uint32_t i = 0; i < value_count(a); i++)
        if (!sp_type_equal(a->op->args[i]->type, b->op->args[i]->type))
            return false;
    return true;
}

// An exit without operands passes on the exception of its call.
static sp_sym_value exit_value(sp_x_side *side, const sp_x_exit *exit, uint32_t index,
                               const sp_type *type) {
    if (index < value_count(exit))
        return exit->values[index];
    return sp_x_exception(side, type, NULL, exit->state.thrown, exit->escaped);
}

static void compare_values(sp_encoder *x, const sp_x_exit *before, const sp_x_exit *after,
                           sp_term guard) {
    const sp_x_exit *typed = value_count(before) ? before : after;
    for (uint32_t i = 0; i < value_count(typed); i++) {
        const sp_type *type = typed->op->args[i]->type;
        sp_term differs =
            sp_x_value_differs(x, type, exit_value(&x->sides[SP_X_BEFORE], before, i, type),
                               exit_value(&x->sides[SP_X_AFTER], after, i, type));
        sp_x_oblige(x, &x->obligations,
                    (sp_x_obligation){.what = "the result differs",
                                      .op = after->op,
                                      .broken = sp_t_and(x->t, guard, differs)});
    }
    if (before->kind == SP_X_UNWIND && !value_count(typed))
        sp_x_oblige(x, &x->obligations,
                    (sp_x_obligation){.what = "the exception differs",
                                      .op = after->op,
                                      .broken = sp_t_and(x->t, guard,
                                                         sp_t_ne(x->t, before->state.thrown,
                                                                 after->state.thrown))});
}

static sp_sym_byte final_byte(sp_x_side *side, const sp_x_exit *exit, sp_x_place place) {
    sp_encoder *x = side->x;
    sp_symbolic *s = &side->symbolic;
    sp_sym_byte byte = sp_x_read(x, exit->state.memory, place);
    uint32_t dead =
        SP_ATTR_DEAD_ON_RETURN | (exit->kind == SP_X_UNWIND ? SP_ATTR_DEAD_ON_UNWIND : 0);
    for (uint32_t tag = 1; tag <= x->tag_count; tag++) {
        if (exit->kind == SP_X_RETURN)
            byte = sp_sym_choose_byte(s, sp_x_awaits_value(side, exit->state.memory, tag, place),
                                      sp_sym_undef_byte(s), byte);
        if (sp_x_tag_attrs(side, tag)->flags & dead)
            byte =
                sp_sym_choose_byte(s, sp_x_wrote(x, exit->state.memory, place, SP_X_LAST_BY, tag),
                                   sp_sym_poison_byte(s), byte);
    }
    return byte;
}

// A `writable` parameter counts as written on entry, so if it is dead all its bytes are poison.
static sp_term is_discarded(sp_encoder *x, sp_x_exit_kind kind, sp_x_place place) {
    const sp_x_side *before = &x->sides[SP_X_BEFORE];
    uint32_t dead = SP_ATTR_DEAD_ON_RETURN | (kind == SP_X_UNWIND ? SP_ATTR_DEAD_ON_UNWIND : 0);
    sp_term any = sp_x_false(x);
    for (uint32_t tag = 1; tag <= x->tag_count; tag++) {
        const sp_attrs *attrs = sp_x_tag_attrs(before, tag);
        sp_sym_lane param = *before->params[x->param_of_tag[tag]];
        if (!(attrs->flags & dead) || !(attrs->flags & SP_ATTR_WRITABLE) || !param.provenance)
            continue;
        sp_x_place start = sp_x_at(sp_x_object_of(x, param.provenance), param.bits);
        any = sp_t_or(x->t, any,
                      sp_x_covers(x, start, sp_x_word(x, sp_attrs_dereferenceable(attrs)), place));
    }
    return any;
}

typedef struct parting {
    sp_encoder *x;
    const sp_x_exit *before, *after;
    sp_term guard;
} parting;

static sp_term is_seen(const parting *p, sp_term object) {
    sp_encoder *x = p->x;
    sp_term shared = sp_t_and(x->t, p->guard, sp_x_is_shared(x, p->before->escaped, object));
    return sp_x_unless(x, shared, sp_x_is_on_stack(x, object));
}

static sp_term final_byte_differs(const void *context, sp_x_place place) {
    const parting *p = context;
    sp_encoder *x = p->x;
    sp_term seen =
        sp_x_unless(x, is_seen(p, place.object), is_discarded(x, p->before->kind, place));
    if (sp_t_is_false(seen))
        return seen;
    return sp_t_and(x->t, seen,
                    sp_x_byte_differs(x, final_byte(&x->sides[SP_X_BEFORE], p->before, place),
                                      final_byte(&x->sides[SP_X_AFTER], p->after, place)));
}

static void compare_part(const parting *p, uint32_t part) {
    sp_encoder *x = p->x;
    sp_terms *t = x->t;
    sp_x_memory before = p->before->state.memory, after = p->after->state.memory;
    sp_x_place place = sp_x_probe(x, part);
    sp_term seen = is_seen(p, place.object);
    if (sp_t_is_false(seen))
        return;
    sp_term one = sp_x_word(x, 1), inside = sp_x_inside(&x->sides[SP_X_BEFORE], place, one);
    sp_term alive = sp_x_alive(x, before, place.object);
    sp_term lost =
        sp_t_or(t, sp_x_unless(x, inside, sp_x_inside(&x->sides[SP_X_AFTER], place, one)),
                sp_x_unless(x, alive, sp_x_alive(x, after, place.object)));
    sp_x_oblige(x, &x->obligations,
                (sp_x_obligation){"memory that the caller can use is gone", p->after->op,
                                  sp_t_and(t, seen, lost), alive, false});
    sp_x_oblige_bytes(x, &x->obligations,
                      &(sp_x_byte_rule){"a byte that the caller sees differs", p->after->op,
                                        SP_X_BEFORE, before, after, final_byte_differs, p},
                      part);
}

// Whether another thread may have been told of a block, which takes an event that synchronizes.
static sp_term is_published(sp_encoder *x, uint32_t object) {
    const sp_x_side *before = &x->sides[SP_X_BEFORE];
    sp_term number = x->objects.at[object].number, any = sp_x_false(x);
    for (uint32_t i = 0; i < before->calls.count; i++) {
        const sp_x_call *call = before->calls.at[i];
        if (call->synchronizes)
            any = sp_t_or(
                x->t, any,
                sp_t_and(x->t, call->state.reach, sp_x_has_escaped(x, call->known, number)));
    }
    return sp_x_unless(x, any, sp_x_is_on_stack(x, number));
}

static void compare_frees(const parting *p, uint32_t part) {
    sp_encoder *x = p->x;
    sp_term object = sp_x_probe(x, part).object;
    if (sp_t_is_true(sp_x_is_on_stack(x, object)) ||
        (part && !x->objects.at[part - 1].size[SP_X_BEFORE]))
        return;
    sp_term leaks = sp_x_unless(x, sp_x_alive(x, p->after->state.memory, object),
                                sp_x_alive(x, p->before->state.memory, object));
    sp_x_oblige(x, &x->obligations,
                (sp_x_obligation){.what = "a block that before frees stays",
                                  .op = p->after->op,
                                  .broken = sp_t_and(x->t, p->guard, leaks)});
}

static void compare_memory(const parting *p) {
    sp_encoder *x = p->x;
    sp_x_escapes callers = {0};
    for (uint32_t i = 0; i < x->objects.count; i++) {
        sp_term when = is_argument(&x->objects.at[i]) ? sp_x_true(x) : is_published(x, i);
        if (!sp_t_is_false(when))
            callers = sp_x_with_object(x, callers, x->objects.at[i].number, when);
    }
    sp_x_compare_writes(x, p->after->op, p->before->state.memory, p->after->state.memory, callers,
                        p->guard);
    for (uint32_t part = 0; p->before->kind != SP_X_HALT && part <= x->objects.count; part++) {
        compare_part(p, part);
        compare_frees(p, part);
    }
}

static sp_term leaves_with(sp_encoder *x, const sp_x_exit *before, const sp_x_exit *after) {
    if (!like_exits(before, after))
        return sp_x_false(x);
    return sp_t_and(x->t, after->state.reach,
                    sp_t_eq(x->t, before->state.events, after->state.events));
}

// The one exit of after that plainly goes with before's, or NULL.
static const sp_x_exit *sure_exit(sp_encoder *x, const sp_x_exit *before, uint32_t index) {
    const sp_x_side *after = &x->sides[SP_X_AFTER];
    uint32_t possible = 0;
    for (uint32_t i = 0; i < after->exits.count; i++) {
        sp_term with = leaves_with(x, before, &after->exits.at[i]);
        if (sp_x_guard_implies(before->state.reach, with))
            return &after->exits.at[i];
        possible += !sp_t_is_false(with);
    }
    if (possible < 2 || index >= after->exits.count)
        return NULL;
    sp_term with = leaves_with(x, before, &after->exits.at[index]);
    return !sp_t_is_false(with) && sp_x_impossible(x, sp_x_unless(x, before->state.reach, with))
               ? &after->exits.at[index]
               : NULL;
}

static void compare_exit(sp_encoder *x, uint32_t index) {
    const sp_x_side *side = &x->sides[SP_X_AFTER];
    const sp_x_exit *before = &x->sides[SP_X_BEFORE].exits.at[index];
    const sp_x_exit *sure = sure_exit(x, before, index);
    sp_term unmatched = before->state.reach;
    for (uint32_t i = 0; i < side->exits.count && !sp_x_exhausted(x); i++) {
        const sp_x_exit *after = &side->exits.at[i];
        sp_term with = sure ? sp_t_bool(x->t, after == sure) : leaves_with(x, before, after);
        sp_term guard = sp_t_and(x->t, before->state.reach, with);
        if (sp_t_is_false(guard))
            continue;
        unmatched = sp_x_unless(x, unmatched, with);
        compare_values(x, before, after, guard);
        sp_x_exit exits[] = {*before, *after};
        for (size_t j = 0; j < SP_COUNT_OF(exits); j++)
            exits[j].state.memory = sp_x_on_path(x, exits[j].state.memory, guard);
        compare_memory(&(parting){x, &exits[0], &exits[1], guard});
    }
    sp_x_oblige(x, &x->obligations,
                (sp_x_obligation){.what = "after leaves by another way, or after other events",
                                  .op = before->op,
                                  .broken = unmatched});
}

void sp_x_compare_exits(sp_encoder *x) {
    for (uint32_t i = 0; i < x->sides[SP_X_BEFORE].exits.count; i++)
        compare_exit(x, i);
}
