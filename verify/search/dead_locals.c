// Finds the locals of src whose bytes never matter, so that no time goes on comparing them.
#include "verify/search/guide.h"

static bool is_copy(const sp_value *op) {
    return op->op == SP_OP_MEMCPY || op->op == SP_OP_MEMMOVE;
}

static bool is_local(const sp_value *op) {
    return op->op == SP_OP_LOCAL && sp_e_is_fixed(op);
}

// Whether nothing is read through the operand, and it goes no further.
static bool only_writes(const shape *of, const sp_value *op, uint32_t operand) {
    if (op->op == SP_OP_LOAD)
        return !of->last_use[op->id] && !sp_e_is_event(op);
    return !operand && !sp_e_is_event(op) &&
           (is_copy(op) || op->op == SP_OP_STORE || op->op == SP_OP_FILL ||
            op->op == SP_OP_LIFE_START || op->op == SP_OP_LIFE_END || op->op == SP_OP_VARDEF ||
            op->op == SP_OP_PTRADD || op->op == SP_OP_COPY || op->op == SP_OP_NILCHECK);
}

typedef SP_VEC(const sp_value *) values;

const origins *sp_s_dead_locals(search *s) {
    const shape *of = &s->guide->shapes[SRC];
    bool *is_read = SP_NEW_ARRAY(s->arena, bool, of->func->value_limit);
    values *sources = SP_NEW_ARRAY(s->arena, values, of->func->value_limit), read = {0};
    for (uint32_t i = 0; i < of->ops.count; i++) {
        const sp_value *op = of->ops.at[i];
        for (uint32_t j = 0; j < op->arg_count; j++) {
            const sp_value *local = sp_s_underlying(op->args[j]);
            if (!is_local(local) || only_writes(of, op, j))
                continue;
            const sp_value *to = is_copy(op) && !sp_e_is_event(op) ? sp_s_underlying(op->args[0]) : op;
            values *list = is_local(to) ? &sources[to->id] : &read;
            SP_PUSH(s->arena, *list, local);
        }
    }
    while (read.count) {
        const sp_value *local = read.at[--read.count];
        for (uint32_t i = 0; !is_read[local->id] && i < sources[local->id].count; i++)
            SP_PUSH(s->arena, read, sources[local->id].at[i]);
        is_read[local->id] = true;
    }
    context *c = &s->k->c;
    const origins *dead = c->none;
    SP_EACH_VALUE(op, of->func->blocks.at[0])
        if (is_local(op) && (!is_read[op->id] || sp_s_errs(s)))
            dead = sp_origins_or(&c->sets, dead, c->origins.at[s->k->frames[SRC].origin_of[op->id]].alone);
    return dead;
}
