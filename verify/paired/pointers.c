// What before's accesses and promises show of a pointer that only after uses.
#include "verify/paired/product.h"

int64_t sp_pair_extent(const node *stem, side s) {
    const sp_value *op = stem->of[s];
    uint64_t size = 0;
    if (stem->op->op == SP_OP_PARAM)
        size = sp_attrs_dereferenceable(sp_result_attrs(stem->op));
    else if (op && op->op == SP_OP_LOCAL && !op->arg_count && !op->unmodelled)
        size = op->aux;
    else if (op && op->op == SP_OP_GLOBAL &&
             !(op->global->flags & (SP_GLOBAL_UNCERTAIN | SP_GLOBAL_FUNCTION)))
        size = op->global->size;
    bool fits = size < (uint64_t)OPEN && size <= sp_low_bits(stem->op->type->bits - 2);
    return fits ? (int64_t)size : 0;
}

// One of length zero shows nothing, so one of variable length speaks only for its like.
static bool speaks_for(const product *p, const access *witness, const access *new_access) {
    return (!witness->span.length || witness->span.length == new_access->span.length) &&
           sp_pair_is_sure(p, witness, new_access->step);
}

static node *pointer_of(const product *p, side s, const access *a) {
    return operand(p, s, a->op, a->operand);
}

static bool is_step_of_chain(const node *n) {
    return n->op->op == SP_OP_PTRADD && n->stem != n;
}

typedef struct evidence {
    const node *pointer;
    bool seen;
    // Whether offsets at or below `low`, and at or above `high`, are known to be in the object.
    int64_t low, high;
    bool reaches_low, reaches_high;
} evidence;

// Offsets this small cannot wrap, so all between two that are in an object is too.
static void note_inside(evidence *e, const node *base, int64_t offset) {
    sp_i128 limit = (sp_i128)sp_low_bits(base->op->type->bits - 2);
    if (base == e->pointer->base && offset >= -limit && offset <= limit) {
        e->reaches_low |= offset <= e->low;
        e->reaches_high |= offset >= e->high;
    }
}

static void note_witness(const product *p, evidence *e, const access *witness) {
    const span *s = &witness->span;
    note_inside(e, s->base, s->start);
    if (!s->length && s->start < OPEN)
        note_inside(e, s->base, s->start + s->size);
    for (node *n = pointer_of(p, BEFORE, witness); !e->seen; n = n->args[0]) {
        e->seen = sp_pair_refines(n, e->pointer);
        if (!is_step_of_chain(n))
            break;
        if ((n->op->flags & SP_INBOUNDS) && n->base == n->args[0]->base &&
            n->offset != n->args[0]->offset) {
            note_inside(e, n->base, n->offset);
            note_inside(e, n->base, n->args[0]->offset);
        }
    }
}

static bool is_promised_defined(const node *n) {
    const sp_attrs *attrs = sp_result_attrs(n->op);
    if (n->op->op == SP_OP_LOCAL || n->op->op == SP_OP_GLOBAL)
        return true;
    return n->of[BEFORE] && ((attrs->flags & SP_ATTR_NOUNDEF) || sp_attrs_dereferenceable(attrs));
}

bool sp_pair_well_defined(product *p, const access *new_access) {
    const node *n = pointer_of(p, AFTER, new_access);
    const access_list *witnesses = &n->stem->witnesses;
    for (int64_t by = 0; !is_promised_defined(n); n = n->args[0]) {
        bool constant = is_step_of_chain(n) && sp_pair_constant(n->args[1], &by);
        int64_t from = constant ? n->args[0]->offset : 0;
        evidence e = {n, .low = by < 0 ? n->offset : from, .high = by < 0 ? from : n->offset};
        if (n->base == n->stem && sp_pair_extent(n->stem, AFTER)) {
            note_inside(&e, n->base, 0);
            note_inside(&e, n->base, sp_pair_extent(n->stem, AFTER));
        }
        for (uint32_t i = 0; i < witnesses->count && !e.seen && sp_pair_work(p); i++)
            if (speaks_for(p, witnesses->at[i], new_access))
                note_witness(p, &e, witnesses->at[i]);
        if (e.seen)
            return true;
        bool stays_inside = e.reaches_low && e.reaches_high && e.low <= e.high &&
                            (by > 0 || !(n->op->flags & SP_NUW));
        if (!constant || (by && n->op->flags && !stays_inside))
            return false;
    }
    return true;
}

static uint64_t alignment_at(uint64_t align, uint64_t distance) {
    uint64_t lowest_bit = distance & (0 - distance);
    return distance && lowest_bit < align ? lowest_bit : align;
}

static uint64_t own_alignment(const node *base, side s) {
    const sp_value *op = base->of[s];
    if (op && op->op == SP_OP_LOCAL)
        return op->align;
    if (op && op->op == SP_OP_GLOBAL)
        return op->global->flags & SP_GLOBAL_UNCERTAIN ? 1 : op->global->align;
    return base->of[BEFORE] ? sp_result_attrs(base->op)->align : 1;
}

uint64_t sp_pair_known_alignment(const product *p, const access *new_access, side s) {
    const span *wanted = &new_access->span;
    uint64_t best = alignment_at(own_alignment(wanted->base, s), (uint64_t)wanted->start);
    const access_list *witnesses = &wanted->base->stem->witnesses;
    for (uint32_t i = 0; i < witnesses->count; i++) {
        const access *witness = witnesses->at[i];
        uint64_t shown =
            alignment_at(witness->align, (uint64_t)wanted->start - (uint64_t)witness->span.start);
        if (shown > best && witness->span.base == wanted->base &&
            speaks_for(p, witness, new_access))
            best = shown;
    }
    return best ? best : 1;
}
