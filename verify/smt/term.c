// The table of terms, and the terms that need no folding.
#include "verify/smt/term.h"

#include <string.h>

void sp_terms_free(sp_terms *t) {
    sp_arena_free(&t->arena);
    *t = (sp_terms){0};
}

// A probe reads only the hashes, which spares most misses of the cache. Zero marks a free slot.
static void grow(sp_terms *t) {
    sp_terms old = *t;
    t->capacity = old.capacity ? 4 * old.capacity : 1024;
    t->table = SP_NEW_ARRAY(&t->arena, sp_term, t->capacity);
    t->hashes = SP_NEW_ARRAY(&t->arena, uint32_t, t->capacity);
    for (uint32_t i = 0; i < old.capacity; i++) {
        uint32_t slot = old.hashes[i] & (t->capacity - 1);
        if (!old.hashes[i])
            continue;
        while (t->hashes[slot])
            slot = (slot + 1) & (t->capacity - 1);
        t->hashes[slot] = old.hashes[i];
        t->table[slot] = old.table[i];
    }
}

static bool same_shape(sp_term a, const struct sp_term_node *b, const sp_term *args) {
    return a->kind == b->kind && a->width == b->width && a->value == b->value &&
           a->arg_count == b->arg_count &&
           (!a->arg_count || !memcmp(a->args, args, a->arg_count * sizeof(sp_term)));
}

static sp_term intern(sp_terms *t, const struct sp_term_node *shape, const sp_term *args) {
    if (2 * t->count >= t->capacity)
        grow(t);
    uint64_t hash = sp_hash_mix((uint64_t)shape->kind << 32 | shape->width, (uint64_t)shape->value);
    hash = sp_hash_mix(hash, (uint64_t)(shape->value >> 64));
    for (uint32_t i = 0; i < shape->arg_count; i++)
        hash = sp_hash_mix(hash, args[i]->id);
    uint32_t mark = (uint32_t)hash | UINT32_C(1) << 31, slot = mark & (t->capacity - 1);
    for (; t->hashes[slot]; slot = (slot + 1) & (t->capacity - 1))
        if (t->hashes[slot] == mark && same_shape(t->table[slot], shape, args))
            return t->table[slot];
    t->hashes[slot] = mark;
    struct sp_term_node *node =
        sp_alloc(&t->arena, 1, sizeof *node + shape->arg_count * sizeof(sp_term));
    *node = *shape;
    node->id = t->count++;
    for (uint32_t i = 0; i < shape->arg_count; i++)
        node->args[i] = args[i];
    return t->table[slot] = node;
}

sp_term sp_t_node(sp_terms *t, sp_term_kind kind, uint32_t width, sp_u128 value, uint32_t count,
                  const sp_term *args) {
    struct sp_term_node shape = {.kind = kind, .width = width, .value = value, .arg_count = count};
    return intern(t, &shape, args);
}

sp_term sp_t_list_fold(sp_terms *t, sp_term folded, sp_term_kind kind, sp_u128 value,
                       uint32_t count, const sp_term *args) {
    sp_term sides[] = {sp_t_node(t, kind, folded->width, value, count, args), folded};
    if (sides[0] != folded)
        SP_PUSH(&t->arena, t->folds, sp_t_node(t, SP_T_EQ, SP_BOOL, 0, 2, sides));
    return folded;
}

sp_term sp_t_bool(sp_terms *t, bool truth) {
    if (!t->truths[truth])
        t->truths[truth] = sp_t_node(t, SP_T_CONST, SP_BOOL, truth, 0, NULL);
    return t->truths[truth];
}

sp_term sp_t_const(sp_terms *t, uint32_t width, sp_u128 bits) {
    return sp_t_node(t, SP_T_CONST, width, bits & sp_low_bits(width ? width : 1), 0, NULL);
}

sp_term sp_t_ones(sp_terms *t, uint32_t width) {
    return sp_t_not(t, sp_t_const(t, width, 0));
}

sp_term sp_t_var(sp_terms *t, const char *name, uint32_t width) {
    struct sp_term_node shape = {
        .kind = SP_T_VAR, .width = width, .value = t->symbols++, .name = name};
    return intern(t, &shape, NULL);
}

typedef struct function {
    struct function *namesake;
    const char *name;
    uint32_t number, width, count;
    uint32_t arg_widths[];
} function;

static bool has_signature(const function *f, uint32_t width, uint32_t count, const sp_term *args) {
    if (f->width != width || f->count != count)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (f->arg_widths[i] != args[i]->width)
            return false;
    return true;
}

sp_term sp_t_apply(sp_terms *t, const char *name, uint32_t width, uint32_t count,
                   const sp_term *args) {
    void **first = sp_map_slot(&t->arena, &t->functions, name, strlen(name));
    function *f = *first;
    while (f && !has_signature(f, width, count, args))
        f = f->namesake;
    if (!f) {
        f = sp_alloc(&t->arena, 1, sizeof *f + count * sizeof(uint32_t));
        *f = (function){*first, sp_strdup(&t->arena, name), t->symbols++, width, count};
        for (uint32_t i = 0; i < count; i++)
            f->arg_widths[i] = args[i]->width;
        *first = f;
    }
    struct sp_term_node shape = {.kind = SP_T_APPLY,
                                 .width = width,
                                 .value = f->number,
                                 .arg_count = count,
                                 .name = f->name};
    return intern(t, &shape, args);
}
