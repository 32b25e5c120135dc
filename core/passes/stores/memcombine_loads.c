// memcombine, for loads: a tree of `or`s over shifted narrow loads of one block becomes one load.
// It goes after the last of them, so it is never ahead of a check that one of them was behind.
#include "core/passes/stores/memcombine.h"

enum { MAX_LEAVES = 8 };

typedef struct leaf {
    sp_value *load;
    sp_piece_facts piece;
} leaf;

typedef struct tree {
    const sp_objects *objects;
    const sp_value *root;
    leaf leaves[MAX_LEAVES]; // by rising offset
    const sp_value *ors[MAX_LEAVES];
    uint32_t leaf_count, or_count;
} tree;

static bool add_leaf(tree *t, sp_value *value) {
    leaf found = {.piece = {.form = SP_IS_SLICE,
                            .width = value->type->bits,
                            .descending = t->objects->rules->machine.big_endian}};
    if (value->op == SP_OP_SHL && !value->unmodelled &&
        sp_small_constant(value->args[1], &found.piece.shift))
        value = sp_uncopied(value->args[0]);
    if ((value->op != SP_OP_ZEXT && value->op != SP_OP_SEXT) || value->unmodelled ||
        found.piece.shift >= found.piece.width)
        return false;
    found.piece.sign_extended = value->op == SP_OP_SEXT;
    found.load = sp_uncopied(value->args[0]);
    if (found.load->op != SP_OP_LOAD || !sp_is_whole_byte_integer(found.load->type) ||
        found.load->block != t->root->block || t->leaf_count == MAX_LEAVES)
        return false;
    sp_op_facts load = sp_describe(t->objects, found.load);
    found.piece.at = load.from;
    found.piece.source = sp_uncopied(found.load->mem)->id;
    uint32_t i = t->leaf_count++;
    for (; i && (int64_t)t->leaves[i - 1].piece.at.offset > (int64_t)load.from.offset; i--)
        t->leaves[i] = t->leaves[i - 1];
    t->leaves[i] = found;
    return SP_ASK(t->objects->rules, can_widen, &load, &found.piece);
}

static bool gather(tree *t, sp_value *value) {
    if (value->op != SP_OP_OR)
        return add_leaf(t, value);
    if (t->or_count == MAX_LEAVES || value->unmodelled)
        return false;
    t->ors[t->or_count++] = value;
    return gather(t, sp_uncopied(value->args[0])) && gather(t, sp_uncopied(value->args[1]));
}

// Ordered by `places`, the ranks of the values in their block.
static sp_value *last_load(const tree *t, const uint32_t *places) {
    sp_value *last = t->leaves[0].load;
    for (uint32_t i = 1; i < t->leaf_count; i++)
        if (places[t->leaves[i].load->id] > places[last->id])
            last = t->leaves[i].load;
    return last;
}

static bool join_leaves(const tree *t, sp_piece_facts *run) {
    *run = t->leaves[0].piece;
    for (uint32_t i = 1; i < t->leaf_count; i++) {
        if (t->leaves[i].load->id >= t->objects->limit ||
            !SP_ASK(t->objects->rules, join_slices, run, &t->leaves[i].piece))
            return false;
        SP_ASK_RECORD(run, t->objects->rules, joined, run, &t->leaves[i].piece);
    }
    return t->leaves[0].load->id < t->objects->limit && run->at.size > 1 &&
           !(run->at.size & (run->at.size - 1)) && run->at.size * 8 <= run->width;
}

static void widen(sp_run *run, const tree *t, sp_value *root, const sp_piece_facts *piece,
                  sp_value *last) {
    const sp_type *wide = sp_int_type(run->func->module, (uint32_t)piece->at.size * 8);
    sp_value *value =
        SP_EMIT(sp_ahead_of(last->next), SP_OP_LOAD, wide, t->leaves[0].load->args[0]);
    value->mem = sp_makes_memory(last) ? last : last->mem;
    value->align = t->leaves[0].load->align;
    value->position = last->position;
    sp_place place = sp_ahead_of(root);
    if (SP_ASK(&run->rules, needs_swap, piece))
        value = SP_EMIT(place, SP_OP_BSWAP, wide, value);
    value = sp_emit_slice(place, value, 0, root->type->bits);
    if (piece->shift) {
        sp_value *shift = sp_emit_const(place, root->type, piece->shift);
        value = SP_EMIT(place, SP_OP_SHL, root->type, value, shift);
    }
    sp_touch(run, root);
    sp_become_copy(root, value);
    sp_rewrote(run, SP_MERGE_LOADS);
}

// `places` is zero for the `or`s of a tree that has been replaced.
static void combine_block(sp_run *run, const sp_objects *objects, sp_block *block,
                          uint32_t *places) {
    SP_EACH_VALUE_BACKWARDS(root, block) {
        if (root->op != SP_OP_OR || root->type->kind != SP_TYPE_INT || !places[root->id] ||
            run->stopped)
            continue;
        tree t = {.objects = objects, .root = root};
        sp_piece_facts piece;
        if (!gather(&t, root) || !join_leaves(&t, &piece))
            continue;
        for (uint32_t i = 0; i < t.or_count; i++)
            places[t.ors[i]->id] = 0;
        widen(run, &t, root, &piece, last_load(&t, places));
    }
}

void sp_combine_loads(sp_run *run, const sp_objects *objects) {
    uint32_t *places = SP_NEW_ARRAY(&run->arena, uint32_t, objects->limit), place = 0;
    for (uint32_t i = 0; i < objects->cfg.count; i++) {
        bool has_or = false;
        SP_EACH_VALUE(value, objects->cfg.order[i]) {
            places[value->id] = ++place;
            has_or |= value->op == SP_OP_OR;
        }
        if (has_or)
            combine_block(run, objects, objects->cfg.order[i], places);
    }
}
