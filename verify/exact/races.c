// Accesses of after that another thread could race with, though it cannot with before's. No run on
// one thread shows these, but for an invented write. verify/paired/doubts.c holds the paired prover
// to the same rules, by walks over its steps where these are formulas.
#include "verify/exact/encoder.h"

static uint32_t uses_of_atomic_loads(const sp_func *func) {
    uint32_t uses = 0;
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(user, block)
            for (uint32_t i = 0; i < user->arg_count; i++)
                uses += user->args[i]->op == SP_OP_LOAD && user->args[i]->ordering == SP_UNORDERED;
    return uses;
}

// A plain load that before has too is no excuse where its value may stand in for an atomic one's.
static bool may_stand_in(const sp_encoder *x, const sp_value *op) {
    return x->unordered.count && op->op == SP_OP_LOAD && !op->ordering &&
           uses_of_atomic_loads(x->sides[SP_X_AFTER].func) <
               uses_of_atomic_loads(x->sides[SP_X_BEFORE].func);
}

// Another thread may race with an unordered access. So unless before has the same access, after's
// must not cut or join one, nor read its bytes plainly. Plain writes are compared at the exits.
static void note_atomicity(sp_x_side *side, sp_x_tagged access) {
    sp_encoder *x = side->x;
    const sp_value *op = access.op;
    bool writes = !sp_t_is_false(access.writes);
    if (op->ordering > SP_UNORDERED || (writes && !op->ordering))
        return;
    sp_x_key key = {access.place.object, access.place.address, access.length, SP_X_MEMO_ACCESS,
                    2 * op->ordering + writes};
    if (side->index == SP_X_BEFORE) {
        sp_x_remember(x, key, op);
        if (op->ordering)
            SP_PUSH(&x->t->arena, x->unordered, access);
        return;
    }
    if (sp_x_recall(x, key) && !may_stand_in(x, op))
        return;
    for (uint32_t i = 0; i < x->unordered.count; i++) {
        const sp_x_tagged *atomic = &x->unordered.at[i];
        if (sp_t_is_false(atomic->writes) == writes)
            continue;
        sp_term same = sp_t_and(
            x->t, sp_t_bool(x->t, op->ordering && access.length == atomic->length),
            sp_x_in_range(x, access.place.address, atomic->place.address, sp_x_word(x, 1)));
        sp_term races =
            SP_T_ALL(x->t, access.reach, atomic->reach,
                     sp_x_is_shared(x, side->escaped, access.place.object),
                     sp_x_overlap(x, access.place, access.length, atomic->place, atomic->length));
        sp_x_oblige(x, &x->obligations,
                    (sp_x_obligation){.what = "an atomic access is weakened or resized",
                                      .op = op,
                                      .broken = sp_x_unless(x, races, same)});
    }
}

static sp_term hands_over(sp_encoder *x, const sp_x_call *call, sp_term object) {
    if (!sp_x_releases(call->op))
        return sp_x_false(x);
    return sp_x_unless(x, sp_t_and(x->t, call->state.reach, sp_x_is_shared(x, call->known, object)),
                       sp_x_read_only(x, object));
}

sp_term sp_x_was_released(sp_x_side *side, sp_term object) {
    sp_term any = sp_x_false(side->x);
    for (uint32_t i = 0; i < side->calls.count; i++)
        any = sp_t_or(side->x->t, any, hands_over(side->x, side->calls.at[i], object));
    return any;
}

sp_term sp_x_touches(sp_encoder *x, const sp_x_touch *touch, sp_x_place byte) {
    return sp_t_and(x->t, touch->reach, sp_x_covers(x, touch->place, touch->length, byte));
}

// Whether before touches the byte once more than that many events have happened.
static sp_term touched_after(sp_encoder *x, sp_term events, sp_x_place byte) {
    sp_term any = sp_x_false(x);
    for (uint32_t i = 0; i < x->sides[SP_X_BEFORE].touches.count; i++) {
        const sp_x_touch *touch = &x->sides[SP_X_BEFORE].touches.at[i];
        sp_term later = sp_t_and(x->t, touch->reach, sp_t_ult(x->t, events, touch->events));
        if (!sp_t_is_false(later))
            any = sp_t_or(x->t, any,
                          sp_t_and(x->t, later, sp_x_covers(x, touch->place, touch->length, byte)));
    }
    return any;
}

static bool is_same_touch(const sp_x_touch *old, const sp_x_touch *new) {
    return old->events == new->events && old->place.object == new->place.object &&
           old->place.address == new->place.address && old->length == new->length &&
           (old->reach == new->reach || sp_x_guard_implies(new->reach, old->reach));
}

static void forbid_late_read(sp_x_side *side, sp_term happens) {
    sp_x_oblige(side->x, &side->x->obligations,
                (sp_x_obligation){.what = "after reads what it has released to other threads",
                                  .op = side->op,
                                  .broken = happens});
}

// Another thread may write a byte as soon as it is released, unless before still uses it.
static void check_late_read(sp_x_side *side, const sp_x_touch *read) {
    sp_encoder *x = side->x;
    if (sp_t_is_false(sp_x_was_released(side, read->place.object)))
        return;
    for (uint32_t i = 0; i < x->sides[SP_X_BEFORE].touches.count; i++)
        if (is_same_touch(&x->sides[SP_X_BEFORE].touches.at[i], read))
            return;
    sp_x_place byte = sp_x_at(read->place.object, x->probe.address);
    sp_term reads = sp_t_and(x->t, read->reach, sp_x_covers(x, read->place, read->length, byte));
    for (uint32_t i = 0; i < side->calls.count; i++) {
        const sp_x_call *call = side->calls.at[i];
        sp_term late = sp_t_and(x->t, reads, hands_over(x, call, byte.object));
        if (!sp_t_is_false(late))
            forbid_late_read(side,
                             sp_x_unless(x, late, touched_after(x, call->state.events, byte)));
    }
}

void sp_x_check_late_call(sp_x_side *side, const sp_x_call *call) {
    sp_encoder *x = side->x;
    for (uint32_t i = 0; i < side->calls.count; i++) {
        const sp_x_call *release = side->calls.at[i];
        if (!sp_x_releases(release->op))
            continue;
        sp_term early = sp_x_false(x);
        for (uint32_t j = 0; j < call->links.count; j++) {
            sp_x_link link = call->links.at[j];
            sp_term follows = sp_t_ult(x->t, release->state.events, link.model->state.events);
            early = sp_t_or(x->t, early, sp_x_unless(x, link.when, follows));
        }
        if (!sp_t_is_false(early))
            forbid_late_read(side, SP_T_ALL(x->t, call->state.reach, early,
                                            hands_over(x, release, x->probe.object),
                                            sp_x_may_read(x, call, x->probe)));
    }
}

static sp_term does_as(sp_encoder *x, const sp_x_touch *old, const sp_x_touch *new) {
    sp_terms *t = x->t;
    const sp_value *op = new->op;
    if (old->op->op != op->op || old->op->ordering != SP_UNORDERED || old->is_matched ||
        !sp_text_equal(old->op->text, op->text))
        return sp_x_false(x);
    sp_term same =
        SP_T_ALL(t, old->reach, sp_t_eq(t, old->length, new->length),
                 sp_x_in_range(x, new->place.address, old->place.address, sp_x_word(x, 1)));
    for (uint32_t i = 1; i < op->arg_count; i++) {
        if (!sp_type_equal(old->op->args[i]->type, op->args[i]->type))
            return sp_x_false(x);
        same = sp_x_unless(x, same,
                           sp_x_value_differs(x, op->args[i]->type, old->args[i], new->args[i]));
    }
    return same;
}

// Another thread may see each atomic write, and may write between any two atomic reads.
static void check_new_atomic(sp_x_side *side, const sp_x_touch *new) {
    sp_encoder *x = side->x;
    sp_term added = sp_t_and(x->t, new->reach, sp_x_is_shared(x, side->escaped, new->place.object));
    for (uint32_t i = 0; i < x->sides[SP_X_BEFORE].touches.count; i++) {
        sp_x_touch *old = &x->sides[SP_X_BEFORE].touches.at[i];
        sp_term same = does_as(x, old, new);
        if (new->op->op == SP_OP_STORE || new->op->op == SP_OP_FILL) {
            added = sp_x_unless(x, added, same);
        } else if (!sp_t_is_false(same) && sp_x_impossible(x, sp_x_unless(x, added, same))) {
            old->is_matched = true;
            return;
        }
    }
    sp_x_oblige(
        x, &x->obligations,
        (sp_x_obligation){.what = "an atomic access is added", .op = new->op, .broken = added});
}

sp_term sp_x_published_later(sp_encoder *x, const sp_x_call *call, sp_term object) {
    return sp_x_releases(call->op) ? sp_x_ever_escapes(&x->sides[SP_X_BEFORE], object)
                                   : sp_x_false(x);
}

// Where before uses a byte atomically, another thread may too. So after touches it plainly only
// where before does, between the same events.
static void check_new_plain(sp_x_side *side, const sp_x_touch *new) {
    sp_encoder *x = side->x;
    const sp_x_side *before = &x->sides[SP_X_BEFORE];
    sp_x_place byte = sp_x_at(new->place.object, x->probe.address);
    sp_term contended = sp_x_false(x), excused = contended;
    for (uint32_t i = 0; i < before->touches.count; i++) {
        const sp_x_touch *old = &before->touches.at[i];
        if (old->op->ordering)
            contended = sp_t_or(x->t, contended, sp_x_touches(x, old, byte));
    }
    for (uint32_t i = 0; i < before->touches.count && !sp_t_is_false(contended); i++) {
        const sp_x_touch *old = &before->touches.at[i];
        if (old->op->ordering || old->writes < new->writes)
            continue;
        if (is_same_touch(old, new))
            return;
        excused = sp_t_or(
            x->t, excused,
            sp_t_and(x->t, sp_x_touches(x, old, byte), sp_t_eq(x->t, old->events, new->events)));
    }
    if (sp_t_is_false(contended))
        return;
    sp_term added =
        SP_T_ALL(x->t, contended, sp_x_touches(x, new, byte),
                 sp_x_is_shared(x, side->escaped, byte.object), sp_t_not(x->t, excused));
    sp_x_oblige(x, &x->obligations,
                (sp_x_obligation){.what = "a plain access is added beside an atomic one",
                                  .op = new->op,
                                  .broken = added});
}

void sp_x_note_races(sp_x_side *side, sp_x_tagged access) {
    sp_encoder *x = side->x;
    note_atomicity(side, access);
    sp_x_touch touch = {sp_t_and(x->t, access.reach, sp_t_or(x->t, access.reads, access.writes)),
                        side->now.events,
                        access.place,
                        access.length,
                        side->op,
                        side->args,
                        side->now.calls,
                        .writes = !sp_t_is_false(access.writes)};
    SP_PUSH(&x->t->arena, side->touches, touch);
    if (side->index == SP_X_BEFORE)
        return;
    if (!side->op->ordering)
        check_new_plain(side, &touch);
    if (side->op->ordering == SP_UNORDERED)
        check_new_atomic(side, &touch);
    if (!sp_t_is_false(access.reads))
        check_late_read(side, &touch);
}

static sp_term is_writable(sp_encoder *x, sp_x_place place) {
    const sp_x_side *before = &x->sides[SP_X_BEFORE];
    sp_term any = sp_x_false(x);
    for (uint32_t i = 0; i < before->func->params.count; i++) {
        const sp_attrs *attrs = sp_result_attrs(before->func->params.at[i]);
        if (!(attrs->flags & SP_ATTR_WRITABLE) || !before->params[i]->provenance)
            continue;
        sp_x_place start =
            sp_x_at(sp_x_object_of(x, before->params[i]->provenance), before->params[i]->bits);
        any = sp_t_or(x->t, any,
                      sp_x_covers(x, start, sp_x_word(x, sp_attrs_dereferenceable(attrs)), place));
    }
    return any;
}

typedef struct writes {
    sp_encoder *x;
    sp_x_memory before, after;
    sp_x_escapes shared;
    sp_term guard;
} writes;

static sp_term write_is_added(const void *context, sp_x_place place) {
    const writes *w = context;
    sp_encoder *x = w->x;
    sp_term shared = sp_t_and(x->t, w->guard, sp_x_is_shared(x, w->shared, place.object));
    if (sp_t_is_false(shared))
        return shared;
    sp_term added = sp_x_unless(x, sp_x_wrote(x, w->after, place, SP_X_SINCE_SYNC, 0),
                                sp_x_wrote(x, w->before, place, SP_X_SINCE_SYNC, 0));
    added = sp_x_unless(x, added, is_writable(x, place));
    // A plain write races with a reader that an atomic one does not.
    if (x->unordered.count) {
        sp_term only_atomically =
            sp_x_unless(x, sp_x_wrote(x, w->before, place, SP_X_SINCE_SYNC, 0),
                        sp_x_wrote(x, w->before, place, SP_X_PLAINLY, 0));
        added = sp_t_or(
            x->t, added,
            sp_t_and(x->t, only_atomically, sp_x_wrote(x, w->after, place, SP_X_PLAINLY, 0)));
    }
    return sp_t_and(x->t, shared, added);
}

void sp_x_compare_writes(sp_encoder *x, const sp_value *op, sp_x_memory before, sp_x_memory after,
                         sp_x_escapes shared, sp_term guard) {
    writes w = {x, before, after, shared, guard};
    sp_x_byte_rule rule = {"after adds a write that another thread could race with",
                           op,
                           SP_X_BEFORE,
                           before,
                           after,
                           write_is_added,
                           &w};
    for (uint32_t part = 0; part <= x->objects.count; part++)
        sp_x_oblige_bytes(x, &x->obligations, &rule, part);
}
