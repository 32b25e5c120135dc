// Random SSA for `lower`: the usual functions, without those that it refuses, and with more loops.
#include <string.h>

#include "bridge/machine/generate.h"
#include "core/ir/edit.h"
#include "core/machine/convention.h"

enum { MOST_DRAWS = 32 };

// Two phis that trade places on the way round a loop, which is where moves form a cycle. One is
// stored through the first parameter, to be seen.
static void add_swap(sp_func *func, const sp_cfg *cfg, sp_block *head) {
    const sp_type *byte = sp_int_type(func->module, 8);
    sp_value *phis[2], *first = head->first;
    while (first->op == SP_OP_PHI)
        first = first->next;
    for (uint32_t i = 0; i < 2; i++)
        phis[i] = sp_emit(sp_ahead_of(head->first), SP_OP_PHI, byte, head->preds.count, NULL);
    for (uint32_t i = 0; i < 2; i++) {
        sp_value *start = sp_emit_const(sp_ahead_of(func->blocks.at[0]->last), byte, i + 1);
        for (uint32_t pred = 0; pred < head->preds.count; pred++) {
            const sp_block *from = head->preds.at[pred];
            bool returns = cfg->rank[from->id] != SP_UNREACHED && sp_dominates(cfg, head, from);
            phis[i]->args[pred] = returns ? phis[!i] : start;
        }
    }
    SP_EMIT(sp_ahead_of(first), SP_OP_STORE, &sp_void_type, func->params.at[0], phis[1]);
    sp_thread_memory(func);
}

static void add_swap_to_a_loop(sp_func *func, const sp_cfg *cfg) {
    if (!func->params.count || func->params.at[0]->type->kind != SP_TYPE_PTR)
        return;
    for (uint32_t rank = 1; rank < cfg->count; rank++) {
        sp_block *head = cfg->order[rank];
        for (uint32_t pred = 0; pred < head->preds.count; pred++) {
            uint32_t from = cfg->rank[head->preds.at[pred]->id];
            if (from != SP_UNREACHED && sp_rank_dominates(cfg, rank, from)) {
                add_swap(func, cfg, head);
                return;
            }
        }
    }
}

sp_func *sp_gen_lowerable(sp_module *module, const char *name, const sp_gen_settings *settings,
                          sp_choices *choices) {
    sp_gen_settings plain = *settings;
    plain.banned |= SP_WITH(UNWINDING);
    if (sp_chance(choices, 25))
        plain.required |= SP_WITH(LOOPS) & ~plain.banned;
    for (uint32_t draws = 1;; draws++) {
        sp_arena arena = {0};
        sp_error why;
        sp_func *func = sp_gen_func(module, name, &plain, choices, NULL);
        sp_cfg cfg = sp_cfg_of(&arena, func);
        bool fits = sp_can_lower(func, &cfg, &why);
        if (fits && sp_chance(choices, 40))
            add_swap_to_a_loop(func, &cfg);
        sp_arena_free(&arena);
        if (fits || draws == MOST_DRAWS)
            return func;
        *sp_map_slot(&module->arena, &module->funcs_by_name, name, strlen(name)) = NULL;
        module->funcs.count--;
        sp_func_free(func);
    }
}
