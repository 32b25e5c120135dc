// Numbers the values and blocks of both functions in order, and compares them in step.
#include "fuzz/campaign/likeness.h"

#include <string.h>

typedef struct numbering {
    uint32_t *values, *blocks; // by id
} numbering;

static numbering number(sp_arena *arena, const sp_func *func) {
    numbering n = {SP_NEW_ARRAY(arena, uint32_t, func->value_limit),
                   SP_NEW_ARRAY(arena, uint32_t, func->block_limit)};
    uint32_t next = 0;
    for (uint32_t i = 0; i < func->params.count; i++)
        n.values[func->params.at[i]->id] = next++;
    SP_EACH_BLOCK(block, func) {
        n.blocks[block->id] = next++;
        SP_EACH_VALUE(value, block)
            n.values[value->id] = next++;
    }
    return n;
}

static bool same_attrs(const sp_attrs *a, const sp_attrs *b) {
    return a == b || (sp_attrs_imply(a, b) && sp_attrs_imply(b, a));
}

static bool same_effects(const sp_effects *a, const sp_effects *b) {
    return sp_effects_imply(a, b) && sp_effects_imply(b, a);
}

static bool same_scopes(const sp_scope *a, const sp_scope *b, uint32_t count) {
    return !count || memcmp(a, b, count * sizeof *a) == 0;
}

static bool same_tags(const sp_tags *a, const sp_tags *b) {
    if (!a || !b || !a->base != !b->base)
        return a == b;
    if (a->base && !(sp_text_equal(a->base->name, b->base->name) &&
                     sp_text_equal(a->access->name, b->access->name) && a->offset == b->offset))
        return false;
    return a->scope_count == b->scope_count && a->noalias_count == b->noalias_count &&
           same_scopes(a->scopes, b->scopes, a->scope_count) &&
           same_scopes(a->noalias, b->noalias, a->noalias_count);
}

static bool same_payload(const sp_value *a, const sp_value *b) {
    if (a->op == SP_OP_GLOBAL)
        return strcmp(a->global->name, b->global->name) == 0;
    if (a->op == SP_OP_CALL)
        return same_effects(sp_call_effects(a), sp_call_effects(b));
    if (a->op != SP_OP_CONST)
        return true;
    if (!a->words || !b->words)
        return a->words == b->words;
    return memcmp(a->words, b->words, (a->type->bits + 63) / 64 * sizeof *a->words) == 0;
}

static bool same_value(const numbering n[2], const sp_value *a, const sp_value *b) {
    if (a->op != b->op || a->flags != b->flags || a->arg_count != b->arg_count ||
        a->aux != b->aux || a->align != b->align || a->source_align != b->source_align ||
        a->ordering != b->ordering || !sp_type_equal(a->type, b->type))
        return false;
    for (uint32_t i = 0; i < a->arg_count; i++)
        if (n[0].values[a->args[i]->id] != n[1].values[b->args[i]->id] ||
            !same_attrs(sp_arg_attrs(a, i), sp_arg_attrs(b, i)))
            return false;
    return same_payload(a, b) && same_attrs(sp_result_attrs(a), sp_result_attrs(b)) &&
           same_tags(a->tags, b->tags) && sp_text_equal(a->text, b->text) &&
           sp_text_equal(a->unmodelled, b->unmodelled);
}

static bool same_block(const numbering n[2], const sp_block *a, const sp_block *b) {
    if (a->succs.count != b->succs.count)
        return false;
    for (uint32_t i = 0; i < a->succs.count; i++)
        if (n[0].blocks[a->succs.at[i]->id] != n[1].blocks[b->succs.at[i]->id])
            return false;
    const sp_value *x = a->first, *y = b->first;
    while (x && y && same_value(n, x, y)) {
        x = x->next;
        y = y->next;
    }
    return !x && !y;
}

bool sp_look_alike(const sp_func *a, const sp_func *b) {
    if (a->unsupported || b->unsupported)
        return memcmp(a->source_hash, b->source_hash, sizeof a->source_hash) == 0;
    if (a->params.count != b->params.count || a->blocks.count != b->blocks.count ||
        !same_effects(&a->effects, &b->effects) || !same_attrs(&a->result_attrs, &b->result_attrs))
        return false;
    sp_arena arena = {0};
    numbering n[2] = {number(&arena, a), number(&arena, b)};
    bool same = true;
    for (uint32_t i = 0; same && i < a->params.count; i++)
        same = same_value(n, a->params.at[i], b->params.at[i]);
    for (uint32_t i = 0; same && i < a->blocks.count; i++)
        same = same_block(n, a->blocks.at[i], b->blocks.at[i]);
    sp_arena_free(&arena);
    return same;
}
