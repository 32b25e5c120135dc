// Accesses are matched by what they look like: first within blocks of one name, and then anywhere.
#include "fuzz/campaign/footprint.h"

#include <string.h>

typedef struct access {
    const sp_value *op;
    uint64_t look, block;
    bool is_matched;
} access;

typedef SP_VEC(access) accesses;

static bool is_access(const sp_value *op) {
    if (op->op == SP_OP_CALL)
        return sp_call_effects(op)->flags & SP_FN_LIBRARY;
    return op->op >= SP_OP_LOAD && op->op <= SP_OP_CMPXCHG;
}

static uint64_t look_of(const sp_value *op) {
    const sp_type *type = op->arg_count > 1 && !op->type->size ? op->args[1]->type : op->type;
    const sp_value *last = op->args[op->arg_count - 1];
    bool has_length = op->op >= SP_OP_FILL && op->op <= SP_OP_MEMMOVE && last->op == SP_OP_CONST;
    const uint64_t parts[] = {op->op,
                              type->kind,
                              type->size,
                              has_length ? (uint64_t)sp_const_bits(last) : 0,
                              op->flags & ~(uint32_t)SP_TAIL,
                              op->ordering,
                              op->align ? op->align : 1,
                              op->tags && op->tags->access,
                              op->tags ? op->tags->scope_count + op->tags->noalias_count : 0};
    return sp_hash_bytes(parts, sizeof parts);
}

static uint64_t hash_of_name(const sp_block *block) {
    return block->name ? sp_hash_bytes(block->name, strlen(block->name)) : 0;
}

static accesses accesses_of(sp_arena *arena, const sp_func *func) {
    accesses list = {0};
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(op, block)
            if (is_access(op))
                SP_PUSH(arena, list, (access){op, look_of(op), hash_of_name(block), false});
    return list;
}

static bool match(access *old, accesses candidates, bool in_its_block) {
    for (access *new = candidates.at; new && new < candidates.at + candidates.count; new++)
        if (!new->is_matched && new->look == old->look &&
            (!in_its_block || new->block == old->block))
            return old->is_matched = new->is_matched = true;
    return false;
}

static bool has_block(const sp_func *func, const char *name) {
    SP_EACH_BLOCK(block, func)
        if (name && sp_text_equal(block->name, name))
            return true;
    return false;
}

static bool is_own_loop(const sp_block *block) {
    for (uint32_t i = 0; i < block->succs.count; i++)
        if (block->succs.at[i] == block)
            return true;
    return false;
}

sp_footprint sp_footprint_of(sp_arena *arena, const sp_func *before, const sp_func *after) {
    accesses old = accesses_of(arena, before), new = accesses_of(arena, after);
    sp_footprint changes = {0};
    for (uint32_t i = 0; i < old.count; i++)
        match(&old.at[i], new, true);
    for (uint32_t i = 0; i < old.count; i++) {
        const sp_value *op = old.at[i].op;
        if (old.at[i].is_matched)
            continue;
        if (!match(&old.at[i], new, false))
            SP_PUSH(arena, changes, (sp_access_change){SP_ACCESS_GONE, op});
        else if (has_block(after, op->block->name) || is_own_loop(op->block))
            SP_PUSH(arena, changes, (sp_access_change){SP_ACCESS_MOVED, op});
    }
    for (uint32_t i = 0; i < new.count; i++)
        if (!new.at[i].is_matched)
            SP_PUSH(arena, changes, (sp_access_change){SP_ACCESS_NEW, new.at[i].op});
    return changes;
}
