// Nodes and bytes of memory as terms. A load is spelt out as the bytes that it finds, and any other
// shared leaf is an unknown, the same on both sides.
#include "verify/paired/product.h"

// Past these, a value is just an unknown.
enum { DEEPEST_TERM = 60, WIDEST_LOAD = 256, MOST_COPIES = 32 };

static sp_sym_value term_at_depth(product *p, node *n, uint32_t depth);

static sp_sym_value unknown(product *p, node *n) {
    const sp_value *op = n->op;
    const sp_attrs *attrs = sp_result_attrs(op);
    bool defined = op->op == SP_OP_LOCAL || op->op == SP_OP_GLOBAL || op->op == SP_OP_FREEZE ||
                   (n->of[BEFORE] && (attrs->flags & SP_ATTR_NOUNDEF));
    sp_sym_lane *lanes = sp_sym_unknown(&p->symbolic, "leaf", op->type,
                                        !p->frozen && sp_pair_may_be_undef(p, n), 0, NULL);
    for (uint32_t i = 0; defined && i < op->type->lane_count; i++)
        lanes[i] = sp_sym_defined(&p->symbolic, lanes[i].bits, lanes[i].provenance);
    return lanes;
}

static sp_sym_byte unknown_byte(product *p, side s, uint32_t position, const span *at) {
    int64_t key[] = {s, position, at->base->id, at->start};
    void **known = sp_map_slot(p->arena, &p->bytes, key, sizeof key);
    if (!*known) {
        bool may_be_undef = !sp_grants(p->options->granted, SP_LOOSE_UNDEF_USED_TWICE);
        sp_sym_byte byte = sp_sym_unknown_byte(&p->symbolic, "byte", may_be_undef, 0, NULL);
        *known = sp_memdup(p->arena, &byte, sizeof byte);
    }
    return *(const sp_sym_byte *)*known;
}

static bool agrees_here(product *p, uint32_t position, const span *at) {
    bool was_nested = p->nested;
    p->nested = true;
    bool agrees = !sp_pair_disagreement(p, position, *at, *at).count;
    p->nested = was_nested;
    return agrees;
}

// What the step leaves in a byte that it may write. False if that is not known.
static bool left_by(product *p, side s, uint32_t index, const span *at, content *left) {
    if (sp_pair_newborn(p, s, index, at, left))
        return true;
    const step *writer = &p->steps.at[index];
    const access *write = writer->access_count[s] ? writer->accesses[s] : NULL;
    return write && sp_pair_overlap(p, at, write, WRITES).kind == KNOWN &&
           sp_pair_written(p, s, write, at, left);
}

static sp_sym_byte constant_byte(product *p, const sp_contents *contents, int64_t offset) {
    sp_terms *t = &p->terms;
    sp_sym_byte byte = sp_sym_data_byte(
        &p->symbolic, sp_t_const(t, 8, contents->data ? contents->data[offset] : 0));
    byte.undef = sp_t_const(t, 8, contents->undef ? contents->undef[offset] : 0);
    byte.poison = sp_t_const(t, 8, contents->poison ? contents->poison[offset] : 0);
    return byte;
}

// A node may be of both sides, but before is held to the letter.
static sp_sym_value stored_value(product *p, side s, node *source, uint32_t depth) {
    sp_sym_value value = term_at_depth(p, source, depth + 1);
    if (s == AFTER || !p->symbolic.keeps_bytes)
        return value;
    uint32_t count = source->op->type->lane_count;
    sp_sym_lane *lanes = sp_memdup(p->arena, value, count * sizeof *value);
    for (uint32_t i = 0; i < count; i++)
        lanes[i].raw = NULL;
    return lanes;
}

static sp_sym_byte byte_of(product *p, side s, const content *held, int64_t index, uint32_t depth) {
    node *source = held->source;
    switch (held->kind) {
    case OF_VALUE:
    case FILLED:
        if (!source)
            return sp_sym_data_byte(&p->symbolic, sp_t_const(&p->terms, 8, 0));
        return sp_sym_byte_of(&p->symbolic, source->op->type, stored_value(p, s, source, depth),
                              held->kind == FILLED ? 0 : (uint64_t)(held->offset + index));
    case OF_CONSTANT:
        return constant_byte(p, source->op->global->contents, held->offset + index);
    case UNINITIALISED:
        return sp_sym_undef_byte(&p->symbolic);
    case POISONED:
    case IN_MEMORY:
        break;
    }
    return sp_sym_poison_byte(&p->symbolic);
}

// Where before's byte is unknown but agrees with after's, after's stands for both.
static sp_sym_byte read_byte(product *p, side s, uint32_t position, span at, uint32_t depth) {
    content held = sp_pair_in_memory(at);
    for (uint32_t copies = 0; held.kind == IN_MEMORY; copies++) {
        at = held.span;
        position = sp_pair_unwritten_since(p, s, position, &at);
        bool follows_step = position > block_of(p, position)->first;
        if (copies < MOST_COPIES && follows_step && left_by(p, s, position - 1, &at, &held)) {
            position--;
            continue;
        }
        if (!position && sp_pair_newborn(p, s, NO_STEP, &at, &held))
            break;
        if (s == AFTER || !agrees_here(p, position, &at))
            return unknown_byte(p, s, position, &at);
        s = AFTER;
        held = sp_pair_in_memory(at);
    }
    return byte_of(p, s, &held, 0, depth);
}

// NULL where the load is not a plain one of a modest size.
static sp_sym_value loaded(product *p, const node *load, side s, uint32_t depth) {
    const sp_value *op = load->of[s];
    if (op->op != SP_OP_LOAD || !sp_pair_may_stand_alone(s, op) || op->type->size > WIDEST_LOAD)
        return NULL;
    const span *read = &p->steps.at[load->step].accesses[s]->span;
    if (read->loose)
        return NULL;
    sp_sym_byte *bytes = SP_NEW_ARRAY(p->arena, sp_sym_byte, op->type->size + 1);
    for (int64_t i = 0; i < read->size; i++)
        bytes[i] = read_byte(p, s, load->step, sp_pair_slice(*read, i, i + 1), depth);
    return sp_sym_from_bytes(&p->symbolic, op->type, bytes);
}

static sp_sym_value spelt_out(product *p, node *n, uint32_t depth) {
    if (p->frozen && (!n->args || n->op->op == SP_OP_UNDEF || n->op->unmodelled))
        return NULL;
    if (n->args && n->op->op != SP_OP_GLOBAL) {
        sp_sym_value *args = SP_NEW_ARRAY(p->arena, sp_sym_value, n->op->arg_count + 1);
        for (uint32_t i = 0; i < n->op->arg_count; i++)
            args[i] = term_at_depth(p, n->args[i], depth + 1);
        return sp_sym_pure(&p->symbolic, n->op, args);
    }
    if (n->step == NO_STEP)
        return NULL;
    side s = n->of[AFTER] ? AFTER : BEFORE;
    if (n->op->op == SP_OP_FREEZE && !n->of[!s])
        return sp_sym_freeze(&p->symbolic, n->op->type,
                             term_at_depth(p, operand(p, s, n->op, 0), depth + 1), unknown(p, n));
    sp_sym_value value = loaded(p, n, s, depth);
    // To leave out before's promises only makes it more defined.
    return value && s == AFTER
               ? sp_sym_with_attrs(&p->symbolic, n->op->type, value, sp_result_attrs(n->of[AFTER]))
               : value;
}

static sp_sym_value term_at_depth(product *p, node *n, uint32_t depth) {
    if (n->term[p->frozen])
        return n->term[p->frozen];
    sp_sym_value term = depth < DEEPEST_TERM || !n->op->arg_count ? spelt_out(p, n, depth) : NULL;
    if (!n->term[p->frozen])
        n->term[p->frozen] = term ? term : unknown(p, n);
    return n->term[p->frozen];
}

sp_sym_value sp_pair_term(product *p, node *n) {
    return term_at_depth(p, n, 0);
}

sp_sym_byte sp_pair_byte(product *p, side s, uint32_t position, const content *held,
                         int64_t index) {
    if (held->kind == IN_MEMORY)
        return read_byte(p, s, position, sp_pair_slice(held->span, index, index + 1), 0);
    return byte_of(p, s, held, index, 0);
}
