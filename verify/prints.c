#include "verify/prints.h"

#include <string.h>

static uint64_t print_of(const sp_prints *prints, const sp_value *op) {
    if (op->op == SP_OP_COPY || op->op == SP_OP_SPACECAST)
        return prints->of[op->args[0]->id];
    uint64_t hash = sp_hash_mix(sp_hash_mix(op->op, op->type->bits), op->aux);
    const char *name = op->op == SP_OP_GLOBAL ? op->global->name : op->text;
    if (name)
        hash = sp_hash_mix(hash, sp_hash_bytes(name, strlen(name)));
    if (op->op == SP_OP_CONST)
        hash = sp_hash_mix(hash, (uint64_t)sp_const_bits(op));
    for (uint32_t i = 0; op->op != SP_OP_PHI && i < op->arg_count; i++)
        hash = sp_hash_mix(hash, prints->of[op->args[i]->id]);
    return hash;
}

sp_prints sp_prints_of(sp_arena *arena, const sp_func *func) {
    sp_prints prints = {func, sp_cfg_of(arena, func),
                        SP_NEW_ARRAY(arena, uint64_t, func->value_limit)};
    for (uint32_t i = 0; i < func->params.count; i++)
        prints.of[func->params.at[i]->id] = print_of(&prints, func->params.at[i]);
    SP_EACH_REACHED(op, &prints)
    prints.of[op->id] = print_of(&prints, op);
    return prints;
}
