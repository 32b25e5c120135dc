// Volatile and ordered accesses, and fences ("Volatile Memory Accesses", "Atomic Memory Ordering
// Constraints", and the Atomics guide's "Notes for optimizers").
#include "verify/semantics/semantics.h"

uint32_t sp_e_order(const sp_value *op) {
    bool acquires =
        (op->op == SP_OP_CMPXCHG && op->aux >= SP_ACQUIRE) ||
        (op->op != SP_OP_STORE && op->ordering >= SP_ACQUIRE && op->ordering != SP_RELEASE);
    return (acquires ? ACQUIRES : 0) |
           (op->op != SP_OP_LOAD && op->ordering >= SP_RELEASE ? RELEASES : 0) |
           (op->ordering == SP_SEQ_CST ? IN_TOTAL_ORDER : 0);
}

static bool is_only_atomic(const sp_value *op) {
    return op->ordering > SP_UNORDERED && !(op->flags & SP_VOLATILE) && !op->unmodelled;
}

// The next op in the block to touch memory, or the last, if both are atomics of one scope.
static const sp_value *neighbour(const sp_value *op, bool next) {
    const sp_value *it = op;
    do
        it = next ? it->next : it->prev;
    while (it && !sp_has_trait(it, SP_TAKES_MEMORY));
    return it && is_only_atomic(op) && is_only_atomic(it) && sp_text_equal(it->text, op->text)
               ? it
               : NULL;
}

static uint32_t order_of_fence(const sp_value *op) {
    return op && op->op == SP_OP_FENCE ? sp_e_order(op) : 0;
}

static const sp_type *accessed_type(const sp_value *op) {
    return op->op == SP_OP_LOAD ? op->type : op->args[1]->type;
}

static bool same_location(const sp_value *a, const sp_value *b) {
    const sp_value *x = a->args[0], *y = b->args[0];
    return sp_type_equal(accessed_type(a), accessed_type(b)) &&
           (x == y || (x->op == SP_OP_GLOBAL && y->op == SP_OP_GLOBAL && x->global == y->global));
}

// No other thread need come between two neighbours. Then a load finds what the one before it has
// loaded or stored, a store is overwritten unseen, and the weaker of two fences adds nothing.
bool sp_e_merge(step *s) {
    const sp_value *op = s->op, *last = neighbour(op, false), *next = neighbour(op, true);
    uint32_t order = sp_e_order(op);
    if (op->op == SP_OP_FENCE)
        return !(order & ~order_of_fence(next)) ||
               (!(order & ~order_of_fence(last)) && order != order_of_fence(last));
    if (op->op == SP_OP_STORE && next && next->op == SP_OP_STORE && same_location(op, next) &&
        !(order & ~sp_e_order(next))) {
        sp_c_barrier(s, sp_c_get(s, op->args[0])->origins, sp_e_retyped_by(s, sp_e_labels(s, NULL)),
                     NULL);
        return true;
    }
    if (op->op != SP_OP_LOAD || !last ||
        (last->op != SP_OP_STORE &&
         (last->op != SP_OP_LOAD || !sp_attrs_imply(sp_result_attrs(op), sp_result_attrs(last)))) ||
        !same_location(op, last) ||
        order & ~(sp_e_order(last) | (last->op == SP_OP_STORE ? ACQUIRES : 0)))
        return false;
    sp_c_set(s, op, sp_c_get(s, last->op == SP_OP_STORE ? last->args[1] : last));
    return true;
}

// An ordering only takes executions away, unless the function has promised to have none.
bool sp_e_relax(step *s) {
    const sp_value *op = s->op;
    if (!is_only_atomic(op) || op->op == SP_OP_RMW || op->op == SP_OP_CMPXCHG ||
        (sp_e_order(op) && s->frame->func->effects.flags & (SP_FN_NOSYNC | NO_OTHER | NO_HIDDEN)))
        return false;
    if (op->op != SP_OP_FENCE)
        sp_e_run(s);
    return true;
}

static void add_own_bytes(step *s, event *e, uint32_t operand, sp_term length, uint64_t align,
                          uint32_t how) {
    context *c = s->c;
    lane pointer = *e->operands[operand];
    sp_e_require_address(s, pointer, sp_t_nonzero(c->t, length), align);
    if (how & READS)
        sp_e_escape_contents(s, pointer.origins);
    // `initializes`: it is undefined if no plain write has come first.
    if (sp_origins_meet(pointer.origins, s->frame->initialized))
        how |= READS;
    // A volatile load may find its bytes changed. What an atomic one finds new is undef in memory.
    if (s->op->flags & SP_VOLATILE)
        how |= WRITES;
    way it = {.region = sp_e_region(pointer, length), .how = how, .operand = operand};
    if (!(how & READS) && sp_t_is_const(length) && length->value < INT32_MAX) {
        it.overwritten =
            sp_memdup(c->arena, &(sp_byte_range){0, (int64_t)length->value}, sizeof(sp_byte_range));
        it.overwritten_count = 1;
    }
    sp_e_add_way(s, e, it);
}

// A release shows what others can reach, after which they may write it. An acquire ends their
// writes.
static void add_other_threads(step *s, event *e) {
    const escapes *shared = s->escapes;
    uint32_t order = sp_e_order(s->op);
    if (order & RELEASES ||
        (s->op->ordering &&
         (s->frame->publishes || (s->op->op != SP_OP_LOAD && s->op->op != SP_OP_FENCE)))) {
        // An earlier release, perhaps a callee's, counts for the objects that have got out since.
        const origins *spared = order & RELEASES ? s->c->none : s->c->outer;
        sp_e_add_world(s, e, sp_origins_without(&s->c->sets, shared->readable, spared), READS,
                       order & ACQUIRES ? TO_ANYTHING : TO_UNDEF);
        sp_e_add_world(s, e, sp_origins_without(&s->c->sets, shared->writable, spared), WRITES,
                       TO_UNDEF);
    }
    if (order & ACQUIRES)
        sp_e_add_world(s, e, shared->writable, WRITES, FROM_UNDEF);
}

void sp_e_describe_ordered(step *s, event *e) {
    context *c = s->c;
    const sp_value *op = s->op;
    e->order = sp_e_order(op);
    if (op->op == SP_OP_FILL || op->op == SP_OP_MEMCPY || op->op == SP_OP_MEMMOVE) {
        sp_e_require_defined(s, *e->operands[2]);
        add_own_bytes(s, e, 0, e->operands[2]->bits, op->align, WRITES);
        if (op->op != SP_OP_FILL)
            add_own_bytes(s, e, 1, e->operands[2]->bits, op->source_align, READS);
    } else if (op->op != SP_OP_FENCE) {
        add_own_bytes(s, e, 0, sp_e_word(c, accessed_type(op)->size), op->align,
                      (op->op == SP_OP_STORE ? 0 : READS) | (op->op == SP_OP_LOAD ? 0 : WRITES));
        // 'fence': one on either side orders the access at least as much as its own ordering would.
        e->fenced = (order_of_fence(neighbour(op, false)) & RELEASES) |
                    (order_of_fence(neighbour(op, true)) & ACQUIRES);
        if (op->ordering && op->op != SP_OP_LOAD)
            sp_e_escape_value(s, e->types[op->arg_count - 1], e->operands[op->arg_count - 1]);
    }
    // Other threads may also use the memory that only callees can name.
    if (op->flags & SP_VOLATILE || e->order)
        sp_e_add_world(s, e, c->origins.at[HIDDEN].alone, READS | WRITES, TO_ANYTHING);
    add_other_threads(s, e);
}
