#include "verify/identity.h"

#include <string.h>

#include "core/ir/compare.h"

static bool same_bytes(const uint8_t *x, const uint8_t *y, uint64_t size) {
    if (x && y)
        return !memcmp(x, y, size);
    for (uint64_t i = 0; (x || y) && i < size; i++)
        if ((x ? x : y)[i])
            return false;
    return true;
}

static bool same_contents(const sp_contents *x, const sp_contents *y, uint64_t size) {
    if (!x || !y)
        return x == y;
    bool same = same_bytes(x->data, y->data, size) && same_bytes(x->undef, y->undef, size) &&
                same_bytes(x->poison, y->poison, size) &&
                x->relocation_count == y->relocation_count;
    for (uint32_t i = 0; same && i < x->relocation_count; i++)
        same = x->relocations[i].offset == y->relocations[i].offset &&
               x->relocations[i].addend == y->relocations[i].addend &&
               !strcmp(x->relocations[i].target->name, y->relocations[i].target->name);
    return same;
}

static bool same_global(const sp_global *before, const sp_global *after, uint32_t ignored) {
    bool placed_here =
        !(after->flags & (SP_GLOBAL_EXTERNAL | SP_GLOBAL_UNCERTAIN | SP_GLOBAL_MERGED));
    return !((before->flags ^ after->flags) & ~(ignored | SP_GLOBAL_MODULE_FACTS)) &&
           sp_text_equal(before->unmodelled, after->unmodelled) && before->space == after->space &&
           before->size == after->size &&
           (before->align == after->align || (placed_here && before->align < after->align)) &&
           same_contents(before->contents, after->contents, before->size) &&
           (!before->initial || !after->initial ||
            same_contents(before->initial, after->initial, before->size));
}

// Passes over the flags in `ignored`.
static const char *changed_global(const sp_func *before, const sp_func *after, uint32_t ignored) {
    if (before->module == after->module)
        return NULL;
    sp_arena arena = {0};
    sp_map seen = {0};
    SP_VEC(const char *) pending = {0};
    for (const sp_func *func = before; func; func = func == before ? after : NULL)
        SP_EACH_BLOCK(block, func)
            SP_EACH_VALUE(value, block)
                if (value->op == SP_OP_GLOBAL)
                    SP_PUSH(&arena, pending, value->global->name);
    const char *changed = NULL;
    while (pending.count && !changed) {
        const char *name = pending.at[--pending.count];
        void **slot = sp_map_slot(&arena, &seen, name, strlen(name));
        const sp_global *old = sp_module_global(before->module, name);
        const sp_global *new = sp_module_global(after->module, name);
        if (*slot || !new)
            continue;
        *slot = &seen;
        // A new variable that may hold anything can be a piece of an old one that may not.
        if (old ? !same_global(old, new, ignored) : new->flags & SP_GLOBAL_SETTABLE)
            changed = name;
        for (uint32_t i = 0; new->contents && i < new->contents->relocation_count; i++)
            SP_PUSH(&arena, pending, new->contents->relocations[i].target->name);
    }
    sp_arena_free(&arena);
    return changed;
}

// Module passes add `unnamed_addr` freely, which must not hide their faults.
const char *sp_changed_global(const sp_func *before, const sp_func *after) {
    return changed_global(before, after, SP_GLOBAL_UNNAMED_ADDR);
}

static bool same_attrs(const sp_attrs *x, const sp_attrs *y) {
    return sp_attrs_imply(x, y) && sp_attrs_imply(y, x);
}

static bool same_effects(const sp_effects *x, const sp_effects *y) {
    return sp_effects_imply(x, y) && sp_effects_imply(y, x);
}

// Values and blocks are compared by their places in the order of the text.
typedef struct comparer {
    sp_arena arena;
    uint32_t *value_place[2], *block_place[2];
    sp_like_types like_types;
} comparer;

static void number(comparer *c, const sp_func *func, int side) {
    uint32_t count = 0;
    c->value_place[side] = SP_NEW_ARRAY(&c->arena, uint32_t, func->value_limit);
    c->block_place[side] = SP_NEW_ARRAY(&c->arena, uint32_t, func->block_limit);
    for (uint32_t i = 0; i < func->params.count; i++)
        c->value_place[side][func->params.at[i]->id] = count++;
    SP_EACH_BLOCK(block, func) {
        c->block_place[side][block->id] = count;
        SP_EACH_VALUE(value, block)
            c->value_place[side][value->id] = count++;
    }
}

bool sp_identical_but_operands(sp_arena *arena, sp_map *like_types, const sp_value *x,
                               const sp_value *y) {
    bool same = sp_same_operation(x, y) && x->flags == y->flags && x->align == y->align &&
                x->source_align == y->source_align && x->ordering == y->ordering &&
                same_attrs(sp_result_attrs(x), sp_result_attrs(y)) &&
                sp_tags_equal(arena, like_types, x->tags, y->tags) &&
                (x->op != SP_OP_CALL || same_effects(sp_call_effects(x), sp_call_effects(y)));
    for (uint32_t i = 0; same && i < x->arg_count; i++)
        same = same_attrs(sp_arg_attrs(x, i), sp_arg_attrs(y, i));
    return same;
}

static bool same_value(comparer *c, const sp_value *x, const sp_value *y) {
    bool same = sp_identical_but_operands(&c->arena, &c->like_types, x, y);
    for (uint32_t i = 0; same && i < x->arg_count; i++)
        same = c->value_place[0][x->args[i]->id] == c->value_place[1][y->args[i]->id];
    return same;
}

static bool same_block(comparer *c, const sp_block *x, const sp_block *y) {
    bool same = x->succs.count == y->succs.count && x->preds.count == y->preds.count;
    for (uint32_t i = 0; same && i < x->succs.count; i++)
        same = c->block_place[0][x->succs.at[i]->id] == c->block_place[1][y->succs.at[i]->id];
    for (uint32_t i = 0; same && i < x->preds.count; i++)
        same = c->block_place[0][x->preds.at[i]->id] == c->block_place[1][y->preds.at[i]->id];
    const sp_value *old = x->first, *new = y->first;
    for (; same && old && new; old = old->next, new = new->next)
        same = same_value(c, old, new);
    return same && !old && !new;
}

bool sp_identical(const sp_func *before, const sp_func *after) {
    if (before->unsupported || after->unsupported)
        return before->unsupported && after->unsupported &&
               (before->source_hash[0] || before->source_hash[1]) &&
               !memcmp(before->source_hash, after->source_hash, sizeof before->source_hash);
    bool same = before->blocks.count == after->blocks.count &&
                before->params.count == after->params.count &&
                sp_type_equal(before->result, after->result) &&
                before->null_is_valid == after->null_is_valid &&
                sp_text_equal(before->abi, after->abi) &&
                sp_text_equal(before->unmodelled, after->unmodelled) &&
                sp_text_equal(before->kept, after->kept) &&
                same_effects(&before->effects, &after->effects) &&
                same_attrs(&before->result_attrs, &after->result_attrs);
    comparer c = {0};
    number(&c, before, 0);
    number(&c, after, 1);
    for (uint32_t i = 0; same && i < before->params.count; i++)
        same = same_value(&c, before->params.at[i], after->params.at[i]);
    for (uint32_t i = 0; same && i < before->blocks.count; i++)
        same = same_block(&c, before->blocks.at[i], after->blocks.at[i]);
    sp_arena_free(&c.arena);
    return same && !changed_global(before, after, 0);
}

const char *sp_unmodelled_change(const sp_func *before, const sp_func *after) {
    if (after->unmodelled)
        return after->unmodelled;
    if (before->unmodelled && !sp_is_only_promise(before->unmodelled))
        return before->unmodelled;
    if (!sp_text_equal(before->kept, after->kept))
        return after->kept ? after->kept : before->kept;
    return changed_global(before, after, 0) ? "a change to a global's unnamed_addr" : NULL;
}
