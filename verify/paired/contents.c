// What writes leave in memory, and what objects hold at first.
#include "verify/paired/product.h"

content sp_pair_in_memory(span piece) {
    const node *base = piece.base;
    const sp_global *global = base->op->op == SP_OP_GLOBAL ? base->op->global : NULL;
    if (global && global->contents && (global->flags & SP_GLOBAL_CONSTANT) &&
        !(global->flags & SP_GLOBAL_UNCERTAIN) && !piece.loose && piece.size != OPEN &&
        piece.start >= 0 && (uint64_t)piece.start + (uint64_t)piece.size <= global->size &&
        !global->contents->relocation_count)
        return (content){OF_CONSTANT, .source = piece.base, .offset = piece.start};
    return (content){IN_MEMORY, .span = piece};
}

static content of_value(node *value, int64_t offset) {
    if (value->op->op == SP_OP_POISON && sp_type_is_scalar(value->op->type))
        return (content){.kind = POISONED};
    return (content){OF_VALUE, .source = value, .offset = offset};
}

static bool copied(const access *write, const access *read, const span *part, content *left) {
    span source = read->span;
    if (part->base != write->span.base || part->loose)
        return false;
    source.start = wrapped(source.base, (uint64_t)source.start + (uint64_t)part->start -
                                            (uint64_t)write->span.start);
    source.size = part->size;
    source.length = part->length;
    *left = sp_pair_in_memory(source);
    return true;
}

bool sp_pair_written(product *p, side s, const access *write, const span *part, content *left) {
    const sp_value *op = write->op;
    if (!write->certain || !sp_pair_may_stand_alone(BEFORE, op))
        return false;
    switch (op->op) {
    case SP_OP_LIFE_START:
    case SP_OP_LIFE_END:
        *left = (content){.kind = op->op == SP_OP_LIFE_START ? UNINITIALISED : POISONED};
        return true;
    case SP_OP_FILL:
        *left = (content){FILLED, .source = operand(p, s, op, 1)};
        return true;
    case SP_OP_STORE:
        *left = of_value(operand(p, s, op, 1),
                         wrapped(part->base, (uint64_t)part->start - (uint64_t)write->span.start));
        return part->base == write->span.base && !part->loose && part->size != OPEN &&
               left->offset >= 0 && left->offset + part->size <= write->span.size;
    case SP_OP_MEMCPY:
    case SP_OP_MEMMOVE:
        return copied(write, write + 1, part, left);
    default:
        return false;
    }
}

bool sp_pair_newborn(product *p, side s, uint32_t index, const span *piece, content *held) {
    const node *stem = piece->base->stem;
    const sp_value *op = stem->of[s];
    if (stem->step != index || piece->stale || !op || op->unmodelled)
        return false;
    if (op->op == SP_OP_LOCAL) {
        *held = (content){.kind = sp_pair_has_start(p, stem, s) ? POISONED : UNINITIALISED};
        return true;
    }
    sp_heap_role role = op->op == SP_OP_CALL ? sp_call_effects(op)->heap : SP_HEAP_NONE;
    *held = (content){.kind = role == SP_HEAP_ALLOC ? UNINITIALISED : FILLED};
    return role == SP_HEAP_ALLOC || role == SP_HEAP_ALLOC_ZEROED;
}

access sp_pair_initialised(const product *p, side s, const access *passed, uint32_t which) {
    const sp_value *before = p->steps.at[passed->step].op[BEFORE];
    const sp_attrs *attrs = sp_arg_attrs(before, passed->operand);
    sp_byte_range range = attrs->initializes[which];
    node *pointer = operand(p, s, passed->op, passed->operand);
    access written = {.op = passed->op, .step = passed->step, .how = WRITES};
    // Those of a byval argument are bytes of the callee's copy.
    bool counts = !(attrs->flags & SP_ATTR_BYVAL) && range.start > -INT32_MAX / 2 &&
                  range.end < INT32_MAX / 2 && range.start < range.end &&
                  pointer->op->type->bits >= 32;
    written.span =
        (span){pointer->base, wrapped(pointer, (uint64_t)pointer->offset + (uint64_t)range.start),
               .size = counts ? range.end - range.start : 0};
    return written;
}
