// Guesses which ops a rewrite touched, by comparing the two functions' looks. The search aims at
// them and explanations blame them; no verdict rests on it.
#include <string.h>

#include "verify/concrete/world.h"

enum { DEPTH = 4 };

static uint64_t look(const sp_value *value, uint32_t depth) {
    uint64_t hash = sp_hash_mix(sp_hash_mix(value->op, value->flags), value->aux);
    hash = sp_hash_mix(sp_hash_mix(hash, value->type->size), value->align * 8 + value->ordering);
    if (value->op == SP_OP_CONST)
        return sp_hash_mix(hash, (uint64_t)sp_const_bits(value));
    if (value->op == SP_OP_GLOBAL)
        return sp_hash_bytes(value->global->name, strlen(value->global->name));
    for (uint32_t i = 0; depth && value->op != SP_OP_PHI && i < value->arg_count && i < 8; i++)
        hash = sp_hash_mix(hash, look(value->args[i], i < 2 ? depth - 1 : 0));
    return hash;
}

static bool matters(const sp_value *value) {
    return sp_has_trait(value, SP_TAKES_MEMORY | SP_ENDS_BLOCK | SP_TRAPS);
}

typedef struct tally {
    sp_arena *arena;
    sp_map counts;
    bool by_block;
} tally;

static int32_t *count_of(tally *t, const sp_value *value, uint32_t block) {
    uint64_t key = sp_hash_mix(look(value, DEPTH), t->by_block ? block : 0);
    void **slot = sp_map_slot(t->arena, &t->counts, &key, sizeof key);
    if (!*slot)
        *slot = SP_NEW(t->arena, int32_t);
    return *slot;
}

static void count(tally *t, const sp_func *func, int32_t step) {
    for (uint32_t i = 0; i < func->blocks.count; i++)
        SP_EACH_VALUE(value, func->blocks.at[i])
            if (matters(value))
                *count_of(t, value, i) += step;
}

static void mark_surplus(tally *t, sp_plan *plan, int32_t sign) {
    for (uint32_t i = 0; i < plan->func->blocks.count; i++)
        SP_EACH_VALUE(value, plan->func->blocks.at[i])
            if (matters(value) && *count_of(t, value, i) * sign > 0)
                plan->marks[value->id] |= SP_MARK_CHANGED;
}

static bool has_change(const sp_plan *plan, const sp_block *block) {
    SP_EACH_VALUE(value, block)
        if (plan->marks[value->id] & SP_MARK_CHANGED)
            return true;
    return false;
}

static const sp_value *next_that_matters(const sp_value *value) {
    while (value && !matters(value))
        value = value->next;
    return value;
}

// Of blocks with the same ops, marks the first that is out of order.
static void mark_moved(sp_plan *before, const sp_block *block, const sp_block *other) {
    const sp_value *b = next_that_matters(other->first);
    for (const sp_value *a = next_that_matters(block->first); a && b;
         a = next_that_matters(a->next), b = next_that_matters(b->next))
        if (look(a, DEPTH) != look(b, DEPTH)) {
            before->marks[a->id] |= SP_MARK_CHANGED;
            return;
        }
}

void sp_mark_changes(sp_arena *arena, sp_plan *before, sp_plan *after) {
    tally t = {.arena = arena, .by_block = before->func->blocks.count == after->func->blocks.count};
    count(&t, before->func, 1);
    count(&t, after->func, -1);
    mark_surplus(&t, before, 1);
    mark_surplus(&t, after, -1);
    for (uint32_t i = 0; i < before->func->blocks.count; i++) {
        const sp_block *block = before->func->blocks.at[i];
        const sp_block *other = t.by_block ? after->func->blocks.at[i] : NULL;
        if (other && !has_change(before, block) && !has_change(after, other))
            mark_moved(before, block, other);
        if (has_change(before, block) || (other && has_change(after, other)))
            before->marks[block->last->id] |= SP_MARK_GOAL;
    }
}
