// Each check takes linear time, and looks only at what can be reached.
#include "core/ir/forms.h"

#include "core/ir/accesses.h"
#include "core/ir/cfg.h"

static bool holds_unless(const sp_value *value, sp_error *error, const char *cause) {
    return !value || sp_fail(error, value->position.file, value->position.line, "a %s in @%s %s",
                             sp_ops[value->op].name, value->block->func->name, cause);
}

bool sp_overwrites_flags(const sp_value *value) {
    static const bool spares[SP_OP_COUNT] = {
        [SP_OP_CONST] = true,     [SP_OP_UNDEF] = true,        [SP_OP_POISON] = true,
        [SP_OP_GLOBAL] = true,    [SP_OP_COPY] = true,         [SP_OP_PHI] = true,
        [SP_OP_SELECT] = true,    [SP_OP_FREEZE] = true,       [SP_OP_ZEXT] = true,
        [SP_OP_SEXT] = true,      [SP_OP_TRUNC] = true,        [SP_OP_BITCAST] = true,
        [SP_OP_PTRTOINT] = true,  [SP_OP_INTTOPTR] = true,     [SP_OP_PTRADD] = true,
        [SP_OP_SPACECAST] = true, [SP_OP_BSWAP] = true,        [SP_OP_BUILD] = true,
        [SP_OP_EXTRACT] = true,   [SP_OP_INSERT] = true,       [SP_OP_START] = true,
        [SP_OP_LOAD] = true,      [SP_OP_STORE] = true,        [SP_OP_ATOMIC_LOAD] = true,
        [SP_OP_ASSUME] = true,    [SP_OP_ATOMIC_STORE] = true, [SP_OP_LIFE_START] = true,
        [SP_OP_LIFE_END] = true,  [SP_OP_VARDEF] = true,       [SP_OP_KEEPALIVE] = true,
        [SP_OP_SCOPE] = true,     [SP_OP_JUMP] = true,         [SP_OP_BRANCH] = true};
    // A condition that is held in a register has to be tested first.
    if (value->op == SP_OP_BRANCH || value->op == SP_OP_SELECT)
        return !sp_reads_flags(value);
    return value->op == SP_OP_LOCAL ? value->arg_count != 0 : !spares[value->op];
}

typedef struct liveness {
    sp_arena arena;
    sp_cfg cfg;
    const sp_value **live_before; // by value id
    SP_VEC(const sp_value *) pending;
} liveness;

// Marks the flags as live on every way from their definition to the reader.
static bool reaches_unharmed(liveness *l, const sp_value *reader) {
    const sp_value *flags = reader->args[0];
    SP_PUSH(&l->arena, l->pending, reader);
    while (l->pending.count) {
        const sp_value *at = l->pending.at[--l->pending.count];
        if (at == flags || l->live_before[at->id] == flags)
            continue;
        if (l->live_before[at->id] || sp_overwrites_flags(at))
            return false;
        l->live_before[at->id] = flags;
        if (at->prev)
            SP_PUSH(&l->arena, l->pending, at->prev);
        for (uint32_t i = 0; !at->prev && i < at->block->preds.count; i++)
            if (l->cfg.rank[at->block->preds.at[i]->id] != SP_UNREACHED)
                SP_PUSH(&l->arena, l->pending, at->block->preds.at[i]->last);
    }
    return true;
}

bool sp_keeps_one_flags_value(const sp_func *func, sp_error *error) {
    liveness l = {0};
    l.cfg = sp_cfg_of(&l.arena, func);
    l.live_before = SP_NEW_ARRAY(&l.arena, const sp_value *, func->value_limit);
    const sp_value *broken = NULL;
    for (uint32_t rank = 0; rank < l.cfg.count; rank++)
        SP_EACH_VALUE(value, l.cfg.order[rank])
            if (!broken && sp_reads_flags(value) && !reaches_unharmed(&l, value))
                broken = value;
    sp_arena_free(&l.arena);
    return holds_unless(broken, error, "reads flags that have been overwritten");
}

static bool has_yield(const sp_block *block) {
    SP_EACH_VALUE(value, block)
        if (value->op == SP_OP_YIELD)
            return true;
    return false;
}

static bool is_yield_point(const sp_block *block) {
    const sp_value *last = block->last;
    return has_yield(block) || (last->op == SP_OP_BRANCH && last->args[0]->op == SP_OP_YIELD_DUE &&
                                last->args[0]->block == block && has_yield(block->succs.at[0]));
}

// Without the edges out of yield points, the graph must have a topological order.
bool sp_yields_in_every_loop(const sp_func *func, sp_error *error) {
    sp_arena arena = {0};
    sp_cfg cfg = sp_cfg_of(&arena, func);
    uint32_t *waiting = SP_NEW_ARRAY(&arena, uint32_t, func->block_limit);
    bool *yields = SP_NEW_ARRAY(&arena, bool, func->block_limit);
    SP_VEC(const sp_block *) ready = {0};
    for (uint32_t rank = 0; rank < cfg.count; rank++) {
        const sp_block *block = cfg.order[rank];
        yields[block->id] = is_yield_point(block);
        for (uint32_t i = 0; !yields[block->id] && i < block->succs.count; i++)
            waiting[block->succs.at[i]->id]++;
    }
    for (uint32_t rank = 0; rank < cfg.count; rank++)
        if (!waiting[cfg.order[rank]->id])
            SP_PUSH(&arena, ready, cfg.order[rank]);
    while (ready.count) {
        const sp_block *block = ready.at[--ready.count];
        for (uint32_t i = 0; !yields[block->id] && i < block->succs.count; i++)
            if (!--waiting[block->succs.at[i]->id])
                SP_PUSH(&arena, ready, block->succs.at[i]);
    }
    const sp_value *broken = NULL;
    for (uint32_t rank = cfg.count; rank--;)
        broken = waiting[cfg.order[rank]->id] ? cfg.order[rank]->last : broken;
    sp_arena_free(&arena);
    return holds_unless(broken, error, "is in a loop that never yields");
}

bool sp_has_only_intrinsics(const sp_func *func, sp_error *error) {
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(value, block) {
            bool is_single = value->op == SP_OP_LOAD || value->op == SP_OP_STORE ||
                             value->op == SP_OP_RMW || value->op == SP_OP_CMPXCHG;
            if (is_single && (value->ordering || (value->flags & SP_VOLATILE)))
                return holds_unless(value, error, "is still atomic or volatile");
        }
    }
    return true;
}

bool sp_checks_every_access(const sp_func *func, sp_error *error) {
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(value, block) {
            sp_extent extents[SP_MOST_EXTENTS];
            for (uint32_t i = sp_extents_of(value, extents); i--;)
                if (sp_can_be_checked(value) && !sp_is_checked(value, &extents[i]))
                    return holds_unless(value, error, "has no check of exactly its bytes");
        }
    }
    return true;
}
