// The chain leaves a block only for one that dominates it, so nothing that the two ends name can
// have been defined anew in between.
#include "core/analysis/changes.h"

// Gives `stop`, an op that changes the place, or NULL.
static sp_value *walk(const sp_objects *objects, sp_value *state, const sp_place_facts *place,
                      const sp_value *stop) {
    for (int steps = 0; state && state != stop; steps++) {
        if (steps == SP_LOOK_BACK || state->op == SP_OP_PHI)
            return NULL;
        if (state->op == SP_OP_COPY) {
            state = state->args[0];
            continue;
        }
        sp_op_facts op = sp_describe(objects, state);
        if (!SP_ASK(objects->rules, preserves, &op, place))
            break;
        state = state->mem;
    }
    return state;
}

sp_value *sp_last_change(const sp_objects *objects, const sp_value *user,
                         const sp_place_facts *place) {
    return walk(objects, user->mem, place, NULL);
}

bool sp_unchanged_since(const sp_objects *objects, const sp_value *load, const sp_value *user) {
    const sp_value *read = sp_makes_memory(load) ? load : load->mem;
    sp_op_facts op = sp_describe(objects, load);
    return walk(objects, user->mem, &op.from, read) == read;
}
