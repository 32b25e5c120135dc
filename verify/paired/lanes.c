// Compares integers a byte at a time, without the solver. Merging loads or stores only moves bytes
// about, so each is followed through extensions, shifts, swaps and `or` to where it comes from.
//
// Poison spreads from one byte to its neighbours, so this is for the dialect that has none.
#include "verify/paired/product.h"

enum { MOST_SOURCES = 4, MOST_STEPS = 200, DEEPEST = 4, WIDEST = 128 };

// A byte is the `or` of a number and of eight bits from each of some nodes.
typedef struct mix {
    struct source {
        node *of;
        uint32_t from; // its lowest bit
    } sources[MOST_SOURCES];
    uint32_t count, steps;
    uint8_t number;
} mix;

static bool is_plain_integer(const node *n) {
    const sp_type *type = n->op->type;
    return type->kind == SP_TYPE_INT && type->bits % 8 == 0 && type->bits <= WIDEST;
}

// The eight bits must lie within the node. False where they have too many sources.
static bool follow(node *n, uint32_t from, mix *into) {
    if (++into->steps > MOST_STEPS)
        return false;
    sp_op op = n->args && !n->op->flags && !n->op->unmodelled ? n->op->op : SP_OP_OPAQUE;
    int64_t bits = n->op->type->bits, by = 0;
    bool shifts = (op == SP_OP_SHL || op == SP_OP_LSHR) && sp_pair_constant(n->args[1], &by) &&
                  by >= 0 && by < bits;
    if (n->op->op == SP_OP_CONST && !n->op->unmodelled) {
        into->number |= (uint8_t)(sp_const_bits(n->op) >> from);
        return true;
    }
    if (op == SP_OP_OR)
        return follow(n->args[0], from, into) && follow(n->args[1], from, into);
    if (op == SP_OP_BSWAP && from % 8 == 0)
        return follow(n->args[0], (uint32_t)bits - 8 - from, into);
    if (shifts || ((op == SP_OP_ZEXT || op == SP_OP_TRUNC) && is_plain_integer(n->args[0]))) {
        int64_t inner = from + (op == SP_OP_SHL ? -by : by), room = n->args[0]->op->type->bits;
        if (inner <= -8 || inner >= room)
            return true;
        if (inner >= 0 && inner + 8 <= room)
            return follow(n->args[0], (uint32_t)inner, into);
    }
    if (into->count == MOST_SOURCES)
        return false;
    into->sources[into->count++] = (struct source){n, from};
    return true;
}

// False where the source is no whole byte of a plain load.
static bool loaded_byte(product *p, struct source source, sp_sym_byte *byte) {
    const node *n = source.of;
    side s = n->of[AFTER] ? AFTER : BEFORE;
    if (n->op->op != SP_OP_LOAD || n->step == NO_STEP || source.from % 8 || n->of[s]->attrs ||
        !sp_pair_may_stand_alone(s, n->of[s]))
        return false;
    span read = p->steps.at[n->step].accesses[s]->span;
    if (read.loose)
        return false;
    content held = sp_pair_in_memory(read);
    int64_t index = source.from / 8;
    *byte = sp_pair_byte(p, s, n->step, &held,
                         p->symbolic.module->big_endian ? read.size - 1 - index : index);
    return true;
}

// One op on both sides, such as a sum, of operands whose bytes are the same.
static bool same_but_for_lanes(product *p, node *before, node *after) {
    bool same = p->lane_depth < DEEPEST && sp_pair_same_but_operands(before, after);
    p->lane_depth++;
    for (uint32_t i = 0; same && i < before->op->arg_count; i++) {
        content whole[] = {{OF_VALUE, .source = before->args[i]},
                           {OF_VALUE, .source = after->args[i]}};
        same = sp_pair_refines(before->args[i], after->args[i]) ||
               (sp_type_equal(before->args[i]->op->type, after->args[i]->op->type) &&
                sp_pair_same_lanes(p, whole, (int64_t)before->args[i]->op->type->size));
    }
    p->lane_depth--;
    if (same)
        before->refined_by = after;
    return same;
}

// A search that is itself for a byte's term takes only what is known, so it cannot go round.
static bool same_source(product *p, struct source before, struct source after) {
    if (before.from == after.from &&
        (sp_pair_refines(before.of, after.of) || same_but_for_lanes(p, before.of, after.of)))
        return true;
    uint32_t key[] = {before.of->id, before.from, after.of->id, after.from};
    if (sp_map_get(&p->bytes, key, sizeof key))
        return true;
    sp_sym_byte old, new;
    if (p->nested || p->frozen || before.of->op->op != after.of->op->op ||
        !loaded_byte(p, before, &old) || !loaded_byte(p, after, &new) || old.data != new.data ||
        old.undef != new.undef)
        return false;
    *sp_map_slot(p->arena, &p->bytes, key, sizeof key) = p;
    return true;
}

static bool same_byte(product *p, node *before, uint32_t before_at, node *after,
                      uint32_t after_at) {
    mix old = {0}, new = {0};
    if (!follow(before, before_at, &old) || !follow(after, after_at, &new) ||
        old.number != new.number || old.count != new.count)
        return false;
    for (uint32_t i = 0; i < old.count; i++) {
        uint32_t j = 0;
        while (j < new.count && !same_source(p, old.sources[i], new.sources[j]))
            j++;
        if (j == new.count)
            return false;
        new.sources[j] = new.sources[--new.count];
    }
    return true;
}

static uint32_t lowest_bit(const product *p, const content *held, int64_t index) {
    uint32_t byte = (uint32_t)(held->offset + index);
    return p->symbolic.module->big_endian ? held->source->op->type->bits - 8 - 8 * byte : 8 * byte;
}

bool sp_pair_same_lanes(product *p, const content *held, int64_t size) {
    EACH_SIDE(s)
        if (held[s].kind != OF_VALUE || !is_plain_integer(held[s].source))
            return false;
    bool same = p->symbolic.module->dialect == SP_DIALECT_GO;
    for (int64_t i = 0; same && i < size; i++)
        same = same_byte(p, held[BEFORE].source, lowest_bit(p, &held[BEFORE], i),
                         held[AFTER].source, lowest_bit(p, &held[AFTER], i));
    return same;
}
