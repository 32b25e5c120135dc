// From "the solver finds a difference" to a counterexample. The solver's first model has huge
// objects at odd addresses and poison everywhere, so it is asked for a plain one first, and then
// for less and less. The interpreter has the last word on each.
#include "core/base/clock.h"
#include "verify/exact/encoder.h"

typedef enum plainness { PLAIN, WITH_POISON, ANY_LAYOUT, ANY_MODEL, LEVELS } plainness;

enum { SMALL_OBJECT_BITS = 12, SPACING_BITS = 16 };

typedef struct wishes {
    sp_encoder *x;
    plainness level;
    sp_formula parts; // of the formula
    sp_term all;
} wishes;

static void wish(wishes *w, sp_term condition) {
    w->all = sp_t_and(w->x->t, w->all, condition);
}

static sp_term below(sp_encoder *x, sp_term value, uint32_t bits) {
    return sp_t_is_zero(x->t, sp_t_extract(x->t, value, bits, value->width - bits));
}

// Each object lies in a slot of its own, near the start.
static void wish_layout(wishes *w, sp_term object, sp_term base, sp_term size) {
    sp_encoder *x = w->x;
    sp_terms *t = x->t;
    if (x->width < SPACING_BITS + SP_OBJECT_BITS)
        return;
    const sp_global *global = sp_x_global_of(x, object);
    if (!sp_t_is_const(size) && (!global || global->size >> SMALL_OBJECT_BITS == 0))
        wish(w, below(x, size, w->level < ANY_LAYOUT ? SMALL_OBJECT_BITS : SPACING_BITS + 8));
    if (w->level >= ANY_LAYOUT || (global && global->size >> SMALL_OBJECT_BITS))
        return;
    wish(w, sp_t_eq(t, sp_t_extract(t, base, SPACING_BITS, x->width - SPACING_BITS),
                    sp_t_zext(t, object, x->width - SPACING_BITS)));
    wish(w, sp_t_is_zero(
                t, sp_t_extract(t, base, SMALL_OBJECT_BITS, SPACING_BITS - SMALL_OBJECT_BITS)));
}

static void wish_objects(wishes *w) {
    sp_encoder *x = w->x;
    sp_x_side *before = &x->sides[SP_X_BEFORE];
    for (uint32_t i = 0, count = x->foreign.count; i < count; i++) {
        sp_term object = x->foreign.at[i];
        wish_layout(w, object, sp_x_base(x, object), sp_x_size(before, object));
        wish(w, SP_T_CALL(x->t, "alive", SP_BOOL, object));
    }
    // The interpreter does not look inside a function.
    for (uint32_t i = 0; i < x->globals.count; i++)
        if (x->globals.at[i]->flags & SP_GLOBAL_FUNCTION)
            wish(w, sp_t_is_zero(x->t, sp_x_size(before, sp_t_const(x->t, SP_OBJECT_BITS, i + 1))));
    for (uint32_t i = 0; i < x->objects.count; i++) {
        sp_x_object object = x->objects.at[i];
        if (object.kind == SP_X_NOALIAS)
            wish(w, SP_T_CALL(x->t, "alive", SP_BOOL, object.number));
        if (object.size[SP_X_BEFORE] && object.align >> SMALL_OBJECT_BITS == 0)
            wish_layout(w, object.number, object.base, object.size[SP_X_BEFORE]);
    }
}

static void wish_pointer(wishes *w, sp_term bits, sp_term provenance) {
    sp_encoder *x = w->x;
    sp_terms *t = x->t;
    if (w->level >= ANY_LAYOUT || bits->width != x->width ||
        x->width < SPACING_BITS + SP_OBJECT_BITS)
        return;
    sp_term object = sp_x_object_of(x, provenance);
    sp_term slot = sp_t_extract(t, bits, SPACING_BITS, x->width - SPACING_BITS);
    wish(w, sp_t_eq(t, slot, sp_t_zext(t, object, slot->width)));
    wish(w, sp_t_implies(t, sp_t_is_zero(t, object), sp_t_is_zero(t, bits)));
}

static void wish_value(wishes *w, const sp_type *type, sp_sym_value value) {
    for (uint32_t i = 0; value && i < type->lane_count; i++) {
        if (w->level == PLAIN && value[i].poison->kind == SP_T_VAR)
            wish(w, sp_t_not(w->x->t, value[i].poison));
        if (value[i].provenance && value[i].bits->kind == SP_T_VAR)
            wish_pointer(w, value[i].bits, value[i].provenance);
    }
}

static void wish_bytes(wishes *w) {
    sp_encoder *x = w->x;
    sp_terms *t = x->t;
    for (uint32_t i = 0; i < x->outside.count; i++) {
        const sp_x_outside_byte *outside = &x->outside.at[i];
        if (!sp_x_is_listed(&w->parts, outside->raw))
            continue;
        sp_term clean = sp_t_is_zero(t, outside->byte.poison);
        wish(w, w->level == PLAIN
                    ? clean
                    : sp_t_or(t, clean, sp_t_is_zero(t, sp_t_not(t, outside->byte.poison))));
        if (w->level == PLAIN && !x->pointers_read.count)
            wish(w, sp_t_is_zero(t, outside->byte.provenance));
    }
    for (uint32_t i = 0; w->level == PLAIN && i < x->pointers_read.count; i += 2)
        if (sp_x_is_listed(&w->parts, x->pointers_read.at[i]))
            wish_pointer(w, x->pointers_read.at[i], x->pointers_read.at[i + 1]);
}

static sp_term wishes_at(wishes *w, plainness level) {
    sp_encoder *x = w->x;
    const sp_x_side *before = &x->sides[SP_X_BEFORE];
    w->level = level;
    w->all = sp_x_true(x);
    if (level == ANY_MODEL)
        return w->all;
    wish_objects(w);
    wish_bytes(w);
    for (uint32_t i = 0; i < before->func->params.count; i++)
        wish_value(w, before->func->params.at[i]->type, x->inputs[i]);
    for (uint32_t i = 0; i < before->calls.count; i++) {
        const sp_x_call *call = before->calls.at[i];
        wish_value(w, call->op->type, call->result);
        if (level == PLAIN && !(call->effects & SP_FN_NORETURN))
            wish(w, sp_t_not(x->t, call->never_returns));
    }
    return w->all;
}

// The encoding lets objects overlap and be huge. If the run objects, it lays them out itself.
static sp_comparison replay_input(sp_encoder *x, sp_runner *runner, sp_input *input) {
    const sp_func *before = x->sides[SP_X_BEFORE].func, *after = x->sides[SP_X_AFTER].func;
    sp_comparison replay = sp_replay(runner, before, after, input);
    if (replay.counterexample || !input->objects.count)
        return replay;
    for (uint32_t i = 0; i < input->objects.count; i++) {
        sp_input_object *object = &input->objects.at[i];
        object->skew = (uint32_t)(object->address & sp_low_bits(SMALL_OBJECT_BITS));
        object->address = 0;
        object->fitted |= object->size >> SPACING_BITS != 0;
    }
    return sp_replay(runner, before, after, input);
}

sp_comparison sp_x_confirm(sp_encoder *x, sp_runner *runner, sp_term formula) {
    sp_comparison outcome = {.why_not = "time ran out"};
    wishes w = {.x = x};
    sp_formula_add(&w.parts, formula);
    bool replayed = false;
    for (plainness level = PLAIN; level < LEVELS && !outcome.counterexample; level++) {
        double now = sp_cpu_now(), share = now + (x->options->deadline - now) / 2;
        sp_term wanted = sp_t_and(x->t, formula, wishes_at(&w, level));
        if (sp_x_solve(x, wanted, share, true) != SP_SAT)
            continue;
        sp_input input = sp_x_input_of_model(x, &w.parts);
        sp_comparison replay = replay_input(x, runner, &input);
        if (replay.counterexample &&
            sp_harms_have(x->options->ignored, replay.counterexample->harm)) {
            sp_counterexample_free(replay.counterexample);
            replay = (sp_comparison){.why_not = "its harm is no worse"};
        }
        if (replay.counterexample || !replayed)
            outcome = replay;
        replayed = true;
    }
    sp_arena_free(&w.parts.arena);
    return outcome;
}
