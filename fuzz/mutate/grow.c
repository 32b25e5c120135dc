// Runs the generator in the middle of an existing function. The bytes that the function accesses
// nearby become the generator's regions, so that the new code meets the old.
#include "fuzz/generate/control.h"
#include "fuzz/mutate/mutator.h"

enum { NEARBY = 60, NEW_OPS = 6 };

static bool is_free_pointer(const sp_mutator *m, const sp_value *param) {
    return param->type == m->g.pointer &&
           !(sp_result_attrs(param)->flags &
             (SP_ATTR_NO_WRITE | SP_ATTR_NO_READ | SP_ATTR_BYVAL | SP_ATTR_NOCAPTURE));
}

static void add_first_region(sp_mutator *m) {
    sp_gen *g = &m->g;
    for (uint32_t i = 0; i < g->func->params.count && !g->regions.count; i++)
        if (is_free_pointer(m, g->func->params.at[i]))
            sp_gen_add_region(g, (sp_region){.base = g->func->params.at[i],
                                             .size = SP_MAX_SPAN,
                                             .align = 1,
                                             .traits = SP_REGION_FOREIGN | SP_REGION_DERIVED});
    if (!g->regions.count)
        sp_gen_local(g, SP_MAX_SPAN);
    g->focus = (sp_span){g->regions.at[0], 0, 4};
}

static void add_region_of(sp_mutator *m, const sp_value *access, const sp_value *anchor) {
    uint64_t size = sp_mut_access_size(access);
    sp_mut_based at = sp_mut_base_of(access->args[0]);
    if (!size || at.base->type != m->g.pointer || !sp_mut_is_available(m, at.base, anchor))
        return;
    sp_region region = {.base = at.base,
                        .start = (uint64_t)at.offset,
                        .size = size > SP_MAX_SPAN ? SP_MAX_SPAN : (uint32_t)size,
                        .align =
                            access->align > 1 && access->align <= 16 ? (uint32_t)access->align : 1,
                        .traits = SP_REGION_DERIVED | SP_REGION_FAR,
                        .tags = access->tags};
    if (!sp_mut_is_write(m, access))
        region.traits |= SP_REGION_READ_ONLY;
    if (sp_result_attrs(at.base)->flags & SP_ATTR_NOCAPTURE)
        region.traits |= SP_REGION_NO_CAPTURE;
    sp_region *added = sp_gen_add_region(&m->g, region);
    if (m->order[access->id] <= m->order[anchor->id])
        m->g.focus = sp_whole(added);
}

void sp_mut_resume_at(sp_mutator *m, sp_value *anchor) {
    sp_gen *g = &m->g;
    g->place = sp_ahead_of(anchor);
    add_first_region(m);
    uint32_t middle = m->order[anchor->id];
    uint32_t end = sp_smaller(middle + NEARBY / 4, m->values.count);
    for (uint32_t i = middle - sp_smaller(middle, NEARBY); i < end; i++) {
        sp_value *value = m->values.at[i];
        if (sp_mut_is_access(m, value))
            add_region_of(m, value, anchor);
        if (value->type->kind == SP_TYPE_INT && value->op != SP_OP_CONST &&
            sp_mut_is_available(m, value, anchor))
            SP_PUSH(&g->scratch, g->values, value);
    }
    // New accesses and calls would break these.
    g->func->effects.flags &= SP_FN_NOUNWIND | SP_FN_MUSTPROGRESS;
}

static bool grow(sp_mutator *m, bool small) {
    sp_gen *g = &m->g;
    sp_value *anchor = sp_mut_pick(m, sp_mut_can_be_preceded);
    if (!anchor)
        return false;
    // The function's handlers and allocator have types and names that the generator's may not
    // share.
    g->features &= ~(SP_WITH(UNWINDING) | SP_WITH(HEAP));
    g->goal = NEW_OPS;
    sp_gen_weigh_shapes(g);
    sp_mut_resume_at(m, anchor);
    sp_block *head = anchor->block, *tail = NULL;
    if (SP_HAS(g, BRANCHES) || SP_HAS(g, LOOPS)) {
        tail = sp_split_ahead_of(anchor);
        g->place = (sp_place){head, NULL};
    }
    for (uint32_t left = NEW_OPS; left && !g->ops; left--) {
        if (small)
            sp_gen_small_statement(g, g->focus);
        else
            sp_gen_statement(g);
    }
    if (tail)
        sp_gen_jump(g, tail);
    return true;
}

bool sp_mutate_add_shape(sp_mutator *m) {
    return grow(m, false);
}

// What might have kept a pass from rewriting the ops around it.
bool sp_mutate_add_obstacle(sp_mutator *m) {
    return grow(m, true);
}
