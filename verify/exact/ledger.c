// Facts and obligations. Each way of being undefined is split into its alternatives. Before's are
// indexed, so that one of after's that before plainly excludes never reaches the solver.
#include "core/base/clock.h"
#include "verify/exact/encoder.h"

enum { MOST_TERMS = 600000, MOST_CHANGES = 6000, GUARD_DEPTH = 64, TICKS_PER_LOOK = 64 };

// Before is undefined where `guard` and `condition` hold.
typedef struct exclusion {
    const struct exclusion *next;
    sp_term guard, condition;
} exclusion;

const void *sp_x_recall(const sp_encoder *x, sp_x_key key) {
    return sp_map_get(&x->memo, &key, sizeof key);
}

const void *sp_x_remember(sp_encoder *x, sp_x_key key, const void *value) {
    *sp_map_slot(&x->t->arena, &x->memo, &key, sizeof key) = (void *)value;
    return value;
}

void sp_x_gap(sp_encoder *x, const char *reason) {
    if (!x->gap)
        x->gap = reason;
}

void sp_x_stop(sp_encoder *x, const char *reason) {
    if (!x->stopped)
        x->gap = reason;
    x->stopped = true;
}

bool sp_x_exhausted(sp_encoder *x) {
    if (x->t->count > MOST_TERMS || x->memo.count > MOST_TERMS || x->changes > MOST_CHANGES)
        sp_x_stop(x, "the functions are too large to encode exactly");
    else if (++x->ticks % TICKS_PER_LOOK == 0 && sp_cpu_now() >= x->options->deadline)
        sp_x_stop(x, "time ran out");
    return x->stopped;
}

static bool has_conjunct(sp_term guard, sp_term conjunct, uint32_t *budget) {
    if (guard == conjunct)
        return true;
    if (guard->kind != SP_T_AND || guard->id < conjunct->id || !*budget)
        return false;
    --*budget;
    return has_conjunct(guard->args[0], conjunct, budget) ||
           has_conjunct(guard->args[1], conjunct, budget);
}

bool sp_x_guard_implies(sp_term guard, sp_term implied) {
    uint32_t budget = GUARD_DEPTH;
    return sp_t_is_true(implied) || has_conjunct(guard, implied, &budget);
}

// Bounds checks have the form `room < constant`, and are listed under the room.
static bool is_bound(sp_term condition) {
    return condition->kind == SP_T_SLT && sp_t_is_const(condition->args[1]) &&
           condition->args[1]->width <= SP_WORD_BITS;
}

static sp_x_key exclusions_key(sp_term condition) {
    return (sp_x_key){.kind = SP_X_MEMO_EXCLUDED,
                      .a = is_bound(condition) ? condition->args[0] : condition};
}

static sp_i128 limit_of(sp_term bound) {
    return sp_sign_extend(bound->args[1]->value, bound->args[1]->width);
}

// The paths on which before excludes the condition; true if they include the guard's.
static sp_term excluded(sp_encoder *x, sp_term guard, sp_term condition) {
    sp_term paths = sp_x_false(x);
    for (const exclusion *e = sp_x_recall(x, exclusions_key(condition)); e; e = e->next) {
        if (is_bound(condition) && limit_of(e->condition) < limit_of(condition))
            continue;
        if (sp_x_guard_implies(guard, e->guard))
            return sp_x_true(x);
        paths = sp_t_or(x->t, paths, e->guard);
    }
    return paths;
}

static bool split(sp_terms *t, sp_term condition, sp_term *alternatives) {
    bool negated = condition->kind == SP_T_NOT && condition->args[0]->kind == SP_T_AND;
    if (!negated && condition->kind != SP_T_OR)
        return false;
    for (int i = 0; i < 2; i++)
        alternatives[i] = negated ? sp_t_not(t, condition->args[0]->args[i]) : condition->args[i];
    return true;
}

static void record(sp_x_side *side, sp_term guard, sp_term condition, sp_term paths) {
    sp_encoder *x = side->x;
    sp_term happens = sp_t_and(x->t, guard, condition);
    if (side->index == SP_X_BEFORE || x->only_values) {
        SP_PUSH(&x->t->arena, x->facts, sp_t_not(x->t, happens));
        return;
    }
    sp_x_oblige(x, &x->obligations,
                (sp_x_obligation){"after may be undefined", side->op,
                                  sp_x_unless(x, happens, paths), NULL, true});
}

void sp_x_undefined(sp_x_side *side, sp_term condition) {
    sp_encoder *x = side->x;
    sp_term guard = side->now.reach;
    sp_x_terms pending = {0};
    if (!sp_t_is_false(guard) && !sp_t_is_false(condition))
        SP_PUSH(&x->t->arena, pending, condition);
    while (pending.count) {
        sp_term next = pending.at[--pending.count], alternatives[2];
        sp_x_key seen = {guard, next, NULL, SP_X_MEMO_RECORDED, side->index};
        sp_term paths = excluded(x, guard, next);
        if (sp_t_is_true(paths) || sp_x_recall(x, seen))
            continue;
        sp_x_remember(x, seen, next);
        if (side->index == SP_X_BEFORE) {
            exclusion e = {sp_x_recall(x, exclusions_key(next)), guard, next};
            sp_x_remember(x, exclusions_key(next), sp_memdup(&x->t->arena, &e, sizeof e));
        }
        if (!split(x->t, next, alternatives)) {
            record(side, guard, next, paths);
            continue;
        }
        SP_PUSH(&x->t->arena, pending, alternatives[0]);
        SP_PUSH(&x->t->arena, pending, alternatives[1]);
    }
}

void sp_x_oblige(sp_encoder *x, sp_x_obligations *list, sp_x_obligation obligation) {
    if (!obligation.context)
        obligation.context = sp_x_true(x);
    sp_x_key key = {obligation.broken, obligation.context, NULL, SP_X_MEMO_OBLIGED, 0};
    if (sp_t_is_false(obligation.broken) || sp_t_is_false(obligation.context) ||
        sp_x_recall(x, key))
        return;
    if (list == &x->obligations)
        sp_x_remember(x, key, x);
    SP_PUSH(&x->t->arena, *list, obligation);
}

sp_term sp_x_assumptions(sp_encoder *x) {
    return sp_t_and(x->t, sp_t_join(x->t, SP_T_AND, x->axioms.count, x->axioms.at),
                    sp_t_join(x->t, SP_T_AND, x->facts.count, x->facts.at));
}
