#include "core/analysis/liveness.h"

// Memory states all stay, so that each block keeps exactly one.
static bool is_kept(const sp_value *value) {
    return sp_has_trait(value, SP_KEPT | SP_ENDS_BLOCK) || sp_makes_memory(value) ||
           value->unmodelled;
}

bool *sp_live_values(sp_arena *arena, const sp_func *func) {
    bool *live = SP_NEW_ARRAY(arena, bool, func->value_limit);
    SP_VEC(const sp_value *) pending = {0};
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(root, block) {
            if (live[root->id] || !is_kept(root))
                continue;
            live[root->id] = true;
            SP_PUSH(arena, pending, root);
            while (pending.count) {
                const sp_value *value = pending.at[--pending.count];
                for (uint32_t i = 0; i < value->arg_count; i++) {
                    if (!live[value->args[i]->id])
                        SP_PUSH(arena, pending, value->args[i]);
                    live[value->args[i]->id] = true;
                }
            }
        }
    }
    return live;
}

uint32_t *sp_use_counts(sp_arena *arena, const sp_func *func) {
    uint32_t *counts = SP_NEW_ARRAY(arena, uint32_t, func->value_limit);
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(value, block) {
            for (uint32_t i = 0; i < value->arg_count; i++)
                counts[value->args[i]->id]++;
        }
    }
    return counts;
}
