// Replays a run of another function's accesses in this one. Each base pointer of the run becomes a
// region here, and the accesses keep their sizes, distances, constants and data flow.
#include "fuzz/mutate/mutator.h"

enum { LONGEST_RUN = 6, MOST_BASES = 2 * LONGEST_RUN };

typedef struct graft {
    sp_mutator *m;
    uint32_t count, base_count;
    const sp_value *ops[LONGEST_RUN];
    sp_value *loaded[LONGEST_RUN];
    struct {
        sp_mut_based lowest;
        uint64_t size;
        sp_span span;
    } bases[MOST_BASES];
} graft;

static bool can_graft(const sp_mutator *m, const sp_value *value) {
    return sp_mut_is_access(m, value) && value->op != SP_OP_MASKED_STORE &&
           sp_mut_access_size(value) && sp_mut_access_size(value) <= SP_MAX_SPAN;
}

static void pick_run(graft *t, const sp_func *donor) {
    sp_gen *g = &t->m->g;
    uint32_t total = 0;
    SP_EACH_BLOCK(block, donor) {
        SP_EACH_VALUE(value, block)
            total += can_graft(t->m, value);
    }
    uint32_t skipped = sp_gen_below(g, total);
    uint32_t wanted = 2 + sp_gen_below(g, LONGEST_RUN - 1);
    SP_EACH_BLOCK(block, donor) {
        SP_EACH_VALUE(value, block) {
            if (t->count == wanted || !can_graft(t->m, value))
                continue;
            if (skipped)
                skipped--;
            else
                t->ops[t->count++] = value;
        }
    }
}

// The window that holds the access, widened or begun for it.
static uint32_t window_for(graft *t, sp_value *pointer, uint64_t size) {
    sp_mut_based at = sp_mut_base_of(pointer);
    for (uint32_t i = 0; i < t->base_count; i++) {
        uint64_t ahead = (uint64_t)at.offset - (uint64_t)t->bases[i].lowest.offset, behind = -ahead;
        uint64_t *extent = &t->bases[i].size;
        if (t->bases[i].lowest.base != at.base)
            continue;
        if (ahead <= SP_MAX_SPAN - size) {
            *extent = *extent > ahead + size ? *extent : ahead + size;
            return i;
        }
        if (behind <= SP_MAX_SPAN - *extent) {
            t->bases[i].lowest = at;
            *extent = *extent + behind > size ? *extent + behind : size;
            return i;
        }
    }
    t->bases[t->base_count].lowest = at;
    t->bases[t->base_count].size = size;
    return t->base_count++;
}

static sp_span span_for(const graft *t, uint32_t window, sp_value *pointer, uint64_t size) {
    uint64_t offset =
        (uint64_t)sp_mut_base_of(pointer).offset - (uint64_t)t->bases[window].lowest.offset;
    return sp_part(t->bases[window].span, (uint32_t)offset, (uint32_t)size);
}

// Types belong to their module, so all but the simplest become integers of their size.
static const sp_type *type_for(sp_gen *g, const sp_type *type) {
    if (type->kind == SP_TYPE_PTR && type->size == g->pointer->size)
        return g->pointer;
    return sp_gen_int(g, 8 * (uint32_t)type->size);
}

static sp_value *value_for(graft *t, const sp_value *value) {
    sp_gen *g = &t->m->g;
    for (uint32_t i = 0; i < t->count; i++)
        if (t->ops[i] == value && t->loaded[i])
            return t->loaded[i];
    const sp_type *type = type_for(g, value->type);
    if (value->op == SP_OP_CONST && type->kind == SP_TYPE_INT)
        return sp_gen_number(g, type, sp_const_bits(value));
    return sp_gen_value(g, type);
}

static void replay(graft *t, uint32_t index, const uint32_t windows[2]) {
    sp_gen *g = &t->m->g;
    const sp_value *op = t->ops[index];
    uint64_t size = sp_mut_access_size(op);
    sp_span span = span_for(t, windows[0], op->args[0], size);
    sp_value *twin;
    if (op->op == SP_OP_LOAD)
        twin = t->loaded[index] = sp_gen_load(g, span, type_for(g, op->type));
    else if (op->op == SP_OP_STORE)
        twin = sp_gen_store(g, span, value_for(t, op->args[1]));
    else if (op->op == SP_OP_FILL)
        twin = sp_gen_fill(g, span, value_for(t, op->args[1]), NULL);
    else
        twin = sp_gen_copy(g, span, span_for(t, windows[1], op->args[1], size), NULL);
    twin->flags |= op->flags & SP_VOLATILE;
}

static void graft_run(graft *t) {
    uint32_t windows[LONGEST_RUN][2] = {{0}};
    for (uint32_t i = 0; i < t->count; i++)
        for (uint32_t j = 0; j < 1U + sp_mut_is_copy(t->m, t->ops[i]); j++)
            windows[i][j] = window_for(t, t->ops[i]->args[j], sp_mut_access_size(t->ops[i]));
    for (uint32_t i = 0; i < t->base_count; i++)
        t->bases[i].span = sp_gen_span(&t->m->g, (uint32_t)t->bases[i].size, SP_TO_WRITE);
    for (uint32_t i = 0; i < t->count; i++)
        replay(t, i, windows[i]);
}

bool sp_crossover(sp_func *func, const sp_func *donor, sp_choices *choices) {
    if (func->unsupported)
        return false;
    sp_mutator m;
    // With no features, the generator adds nothing of its own to the donor's ops.
    sp_mutator_begin(&m, func, &(sp_gen_settings){.banned = ~(sp_features)0}, choices);
    graft t = {.m = &m};
    pick_run(&t, donor);
    sp_value *anchor = t.count ? sp_mut_pick(&m, sp_mut_can_be_preceded) : NULL;
    if (anchor) {
        sp_mut_resume_at(&m, anchor);
        graft_run(&t);
    }
    sp_mutator_end(&m, anchor != NULL);
    return anchor != NULL;
}
