// Ops in which the world outside acts: calls ('call', "Function Attributes"), volatile and ordered
// accesses ("Volatile Memory Accesses", "Atomic Memory Ordering Constraints"), and the making and
// ending of objects that may be made many times.
#include <string.h>

#include "verify/semantics/semantics.h"

enum {
    ENDS = SP_FN_NOUNWIND | SP_FN_WILLRETURN,
    NO_OTHER = SP_FN_NO_READ_OTHER | SP_FN_NO_WRITE_OTHER,
    NO_HIDDEN = SP_FN_NO_READ_HIDDEN | SP_FN_NO_WRITE_HIDDEN,
    NO_ERRNO = SP_FN_NO_READ_ERRNO | SP_FN_NO_WRITE_ERRNO,
    HARMLESS = SP_FN_NO_READ | SP_FN_NO_WRITE | ENDS | SP_FN_NOFREE | SP_FN_NOSYNC,
    // The function's own promises that bind all that it calls.
    INHERITED = NO_OTHER | NO_HIDDEN | NO_ERRNO | SP_FN_NOFREE | SP_FN_NOSYNC | SP_FN_WILLRETURN,
    HIDES_ADDRESS = SP_ATTR_KEEPS_NO_ACCESS | SP_ATTR_KEEPS_NO_ADDRESS | SP_ATTR_RETURNS_NO_ACCESS |
                    SP_ATTR_RETURNS_NO_ADDRESS,
};

static bool is_opaque(const sp_value *op) {
    return op->unmodelled && !sp_is_only_promise(op->unmodelled);
}

static bool is_marker(const sp_value *op) {
    return op->op == SP_OP_LIFE_START || op->op == SP_OP_LIFE_END;
}

bool sp_e_is_event(const sp_value *op) {
    if (op->op == SP_OP_LOCAL || is_marker(op))
        return !sp_e_is_fixed(is_marker(op) ? op->args[0] : op);
    return op->op == SP_OP_CALL || op->op == SP_OP_FENCE || op->op == SP_OP_SCOPE ||
           op->op == SP_OP_RMW || op->op == SP_OP_CMPXCHG ||
           (op->op >= SP_OP_LOAD && op->op <= SP_OP_MEMMOVE &&
            (sp_is_ordered(op) || is_opaque(op)));
}

// An allocator whose size is not stated, or that gets a pool to work in, is an ordinary callee.
static sp_heap_role heap_role(const sp_value *op) {
    if (op->op != SP_OP_CALL || is_opaque(op))
        return SP_HEAP_NONE;
    const sp_effects *effects = sp_call_effects(op);
    for (uint32_t i = 1; i < op->arg_count && !(effects->flags & SP_FN_LIBRARY); i++)
        if (i != effects->freed_arg && sp_type_has_pointer(op->args[i]->type))
            return SP_HEAP_NONE;
    if (effects->heap == SP_HEAP_FREE)
        return effects->freed_arg && op->args[effects->freed_arg]->type->kind == SP_TYPE_PTR &&
                       !op->type->lane_count
                   ? SP_HEAP_FREE
                   : SP_HEAP_NONE;
    return effects->size_arg && op->type->kind == SP_TYPE_PTR && !op->type->space &&
                   (effects->heap != SP_HEAP_REALLOC ||
                    (effects->freed_arg &&
                     sp_type_equal(op->args[effects->freed_arg]->type, op->type)))
               ? effects->heap
               : SP_HEAP_NONE;
}

static bool allocates(const sp_value *op) {
    return op->op == SP_OP_LOCAL || (heap_role(op) && heap_role(op) != SP_HEAP_FREE);
}

static bool moves_block(const sp_value *op) {
    return heap_role(op) == SP_HEAP_REALLOC && !op->block->func->null_is_valid;
}

static bool releases(const sp_value *op) {
    return op->op != SP_OP_LOAD && op->ordering >= SP_RELEASE;
}

static bool acquires(const sp_value *op) {
    return (op->op == SP_OP_CMPXCHG && op->aux >= SP_ACQUIRE) ||
           (op->op != SP_OP_STORE && op->ordering >= SP_ACQUIRE && op->ordering != SP_RELEASE);
}

// What the op is known not to do. Its own bytes, and what other threads do, are set apart.
static uint32_t effects_of(const sp_value *op) {
    if (is_opaque(op))
        return 0;
    if (op->op != SP_OP_CALL) {
        // A volatile store need not return.
        uint32_t does = (op->flags & SP_VOLATILE ? NO_HIDDEN | SP_FN_NOSYNC : 0) |
                        (op->flags & SP_VOLATILE && op->op != SP_OP_LOAD ? SP_FN_WILLRETURN : 0);
        return HARMLESS & ~does & ~(op->ordering > SP_MONOTONIC ? (uint32_t)SP_FN_NOSYNC : 0);
    }
    uint32_t flags = sp_call_effects(op)->flags;
    uint32_t progresses = SP_FN_MUSTPROGRESS | SP_FN_NO_WRITE | SP_FN_NOSYNC;
    if ((flags & progresses) == progresses)
        flags |= SP_FN_WILLRETURN;
    if ((flags & SP_FN_NO_WRITE) == SP_FN_NO_WRITE)
        flags |= SP_FN_NOFREE;
    return flags;
}

// What a callee is known not to do with an argument.
static uint32_t operand_promises(const sp_value *op, uint32_t operand) {
    if (is_opaque(op))
        return 0;
    uint32_t flags = sp_arg_attrs(op, operand)->flags, effects = effects_of(op);
    if (flags & SP_ATTR_BYVAL)
        return SP_ATTR_NO_WRITE | SP_ATTR_NOFREE | SP_ATTR_NOCAPTURE;
    if (op->op != SP_OP_CALL) // an operand but for the address is stored, or is compared
        return op->flags & SP_VOLATILE || operand ? 0 : SP_ATTR_NOCAPTURE;
    if (heap_role(op))
        flags |= SP_ATTR_NOCAPTURE;
    if (moves_block(op) && operand == sp_call_effects(op)->freed_arg)
        return SP_ATTR_NOCAPTURE | SP_ATTR_NO_WRITE;
    if (effects & SP_FN_NO_READ_ARG)
        flags |= SP_ATTR_NO_READ;
    if (effects & SP_FN_NO_WRITE_ARG)
        flags |= SP_ATTR_NO_WRITE;
    if (effects & SP_FN_NOFREE || flags & SP_ATTR_NO_WRITE)
        flags |= SP_ATTR_NOFREE;
    // A callee that writes nothing and does not unwind has nowhere to keep a pointer.
    if ((effects & (SP_FN_NO_WRITE | SP_FN_NOUNWIND)) == (SP_FN_NO_WRITE | SP_FN_NOUNWIND))
        flags |= SP_ATTR_KEEPS_NO_ACCESS;
    if (flags & SP_ATTR_KEEPS_NO_ACCESS)
        flags |= SP_ATTR_KEEPS_NO_WRITE;
    if (!op->type->lane_count)
        flags |= SP_ATTR_RETURNS_NO_ACCESS | SP_ATTR_RETURNS_NO_ADDRESS;
    if (flags & SP_ATTR_RETURNED)
        flags &= ~(uint32_t)(SP_ATTR_RETURNS_NO_ACCESS | SP_ATTR_RETURNS_NO_ADDRESS);
    return flags;
}

static uint32_t allowed(uint32_t flags, uint32_t no_read, uint32_t no_write) {
    return (flags & no_read ? 0 : READS) | (flags & no_write ? 0 : WRITES);
}

static void add_way(step *s, event *e, way it) {
    // 'call': a tail call touches none of the function's own stack.
    if (s->op->flags & SP_TAIL && !it.copied)
        it.region.origins = sp_origins_without(&s->c->sets, it.region.origins, s->c->stack);
    if (it.how || it.blind)
        SP_PUSH(s->c->arena, e->ways, it);
}

static void add_world(step *s, event *e, const origins *of, uint32_t how, change to) {
    add_way(s, e, (way){.region.origins = of, .how = how, .operand = NO_OPERAND, .change = to});
}

static void add_argument(step *s, event *e, uint32_t operand, lane pointer) {
    context *c = s->c;
    const sp_attrs *attrs = is_opaque(s->op) ? &sp_no_attrs : sp_arg_attrs(s->op, operand);
    uint32_t flags = operand_promises(s->op, operand);
    bool is_scalar = e->types[operand]->kind == SP_TYPE_PTR && pointer.bits->width == c->width;
    way it = {.region = {.origins = pointer.origins, .object = pointer.object},
              .how = allowed(flags, SP_ATTR_NO_READ, SP_ATTR_NO_WRITE),
              .operand = operand,
              .copied = attrs->flags & SP_ATTR_BYVAL,
              .blind = is_scalar && (flags & HIDES_ADDRESS) == HIDES_ADDRESS && !heap_role(s->op)};
    if (it.copied) {
        it.region = sp_e_access(s, pointer, sp_e_word(c, attrs->pointee_size), 1, (claim){0});
    } else if (is_scalar) {
        it.overwritten = attrs->initializes;
        it.overwritten_count = attrs->initializes_count;
        lane extent = *e->operands[attrs->extent_arg];
        if (attrs->extent_arg && extent.bits->width <= c->width && sp_t_is_false(extent.varies))
            it.region = sp_e_region(pointer, sp_t_zext(c->t, extent.bits, c->width));
    }
    if (it.how & READS)
        sp_e_escape_contents(s, pointer.origins);
    add_way(s, e, it);
}

static void add_call_ways(step *s, event *e) {
    context *c = s->c;
    const sp_value *op = s->op;
    uint32_t effects = effects_of(op), freed = heap_role(op) ? sp_call_effects(op)->freed_arg : 0;
    // Nobody sees what a block held when it was freed.
    if (heap_role(op) == SP_HEAP_FREE && !c->symbolic.null_is_valid &&
        !op->args[freed]->type->space)
        sp_e_renew(s, *e->operands[freed], c->poison_byte, FREES | RELEASES | KILLS);
    else
        freed = 0;
    for (uint32_t i = op->op == SP_OP_CALL; i < e->operand_count; i++)
        for (uint32_t j = 0; j < e->types[i]->lane_count; j++)
            if (e->operands[i][j].object && (!freed || i != freed))
                add_argument(s, e, i, e->operands[i][j]);
    uint32_t others = allowed(effects, SP_FN_NO_READ_OTHER, SP_FN_NO_WRITE_OTHER);
    add_world(s, e, s->escapes->readable, others & READS, TO_ANYTHING);
    add_world(s, e, s->escapes->writable, others & WRITES, TO_ANYTHING);
    // The allocator's own state shows only in what it returns.
    if (heap_role(op))
        return;
    add_world(s, e, c->origins.at[OUTSIDE].alone,
              allowed(effects, SP_FN_NO_READ_ERRNO, SP_FN_NO_WRITE_ERRNO) & ~others, TO_ANYTHING);
    add_world(s, e, c->origins.at[HIDDEN].alone,
              allowed(effects, SP_FN_NO_READ_HIDDEN, SP_FN_NO_WRITE_HIDDEN), TO_ANYTHING);
}

static void add_own_bytes(step *s, event *e, uint32_t operand, sp_term length, uint64_t align,
                          uint32_t how) {
    context *c = s->c;
    lane pointer = *e->operands[operand];
    if (pointer.bits->width != c->width)
        sp_c_stop(s, "memory with pointers of another width is not modelled");
    sp_term touches = sp_t_nonzero(c->t, length);
    sp_c_require(s, sp_t_implies(c->t, touches, sp_t_not(c->t, sp_e_ill_defined(c, pointer))));
    sp_c_require(s, sp_t_implies(c->t, touches, sp_e_aligned(c, pointer.bits, align)));
    if (how & READS)
        sp_e_escape_contents(s, pointer.origins);
    // `initializes`: it is undefined if no plain write has come first.
    if (sp_origins_meet(pointer.origins, s->frame->initialized))
        how |= READS;
    way it = {.region = sp_e_region(pointer, length), .how = how | WRITES, .operand = operand};
    if (!(how & READS) && sp_t_is_const(length) && length->value < INT32_MAX) {
        it.overwritten =
            sp_memdup(c->arena, &(sp_byte_range){0, (int64_t)length->value}, sizeof(sp_byte_range));
        it.overwritten_count = 1;
    }
    SP_PUSH(c->arena, e->ways, it);
}

// It may find its own bytes changed. A release shows what others can reach, after
// which they may write it, and an acquire ends their writes.
static void add_ordered_ways(step *s, event *e) {
    context *c = s->c;
    const sp_value *op = s->op;
    if (op->op == SP_OP_FILL || op->op == SP_OP_MEMCPY || op->op == SP_OP_MEMMOVE) {
        sp_c_require(s, sp_t_not(c->t, sp_e_ill_defined(c, *e->operands[2])));
        add_own_bytes(s, e, 0, e->operands[2]->bits, op->align, WRITES);
        if (op->op != SP_OP_FILL)
            add_own_bytes(s, e, 1, e->operands[2]->bits, op->source_align, READS);
    } else if (op->op != SP_OP_FENCE) {
        const sp_type *type = op->op == SP_OP_LOAD ? op->type : op->args[1]->type;
        add_own_bytes(s, e, 0, sp_e_word(c, type->size), op->align,
                      op->op == SP_OP_LOAD    ? READS
                      : op->op == SP_OP_STORE ? WRITES
                                              : READS | WRITES);
    }
    if (op->flags & SP_VOLATILE)
        add_world(s, e, c->origins.at[HIDDEN].alone, READS | WRITES, TO_ANYTHING);
    if (op->ordering && op->op != SP_OP_LOAD && op->op != SP_OP_FENCE)
        sp_e_escape_value(s, e->types[e->operand_count - 1], e->operands[e->operand_count - 1]);
    // An earlier release counts for the objects that have got out since.
    if (releases(op))
        add_world(s, e, s->escapes->readable, READS, TO_ANYTHING);
    else if (op->ordering && op->op != SP_OP_LOAD && s->frame->has_releases)
        add_world(s, e, sp_origins_without(&c->sets, s->escapes->readable, c->outer), READS,
                  TO_ANYTHING);
    if (releases(op))
        add_world(s, e, s->escapes->writable, WRITES, TO_UNDEF);
    if (acquires(op))
        add_world(s, e, s->escapes->writable, WRITES, FROM_UNDEF);
}

// Where it does not fit, the largest number, which no block can have.
static sp_term block_size(step *s, const value *args) {
    context *c = s->c;
    bool is_local = s->op->op == SP_OP_LOCAL;
    const sp_effects *effects = is_local ? &sp_no_effects : sp_call_effects(s->op);
    value factors[] = {is_local ? args[0] : args[effects->size_arg],
                       effects->count_arg ? args[effects->count_arg] : NULL};
    sp_term size = sp_e_word(c, is_local ? s->op->aux : 1);
    for (uint32_t i = 0, wide = 2 * c->width; i < 2 && factors[i]; i++) {
        sp_c_require(s, sp_t_not(c->t, sp_e_ill_defined(c, *factors[i])));
        if (factors[i]->bits->width > c->width)
            sp_c_stop(s, "a size that is wider than a pointer is not modelled");
        sp_term whole = sp_t_arith(c->t, SP_T_MUL, sp_t_zext(c->t, size, wide),
                                   sp_t_zext(c->t, factors[i]->bits, wide));
        size = sp_t_ite(c->t, sp_t_is_zero(c->t, sp_t_extract(c->t, whole, c->width, c->width)),
                        sp_t_extract(c->t, whole, 0, c->width), sp_t_ones(c->t, c->width));
    }
    return size;
}

// `malloc` and `calloc` differ only in what the block holds.
static bool is_malloc(const sp_value *op) {
    const sp_effects *effects = op->op == SP_OP_CALL ? sp_call_effects(op) : &sp_no_effects;
    return (heap_role(op) == SP_HEAP_ALLOC || heap_role(op) == SP_HEAP_ALLOC_ZEROED) &&
           (effects->flags & (SP_FN_LIBRARY | SP_FN_NOUNWIND)) ==
               (SP_FN_LIBRARY | SP_FN_NOUNWIND) &&
           effects->family && !effects->align_arg &&
           op->arg_count == (effects->count_arg ? 3U : 2U);
}

// All that must stay as it is.
static sp_term name_of(step *s, const event *e) {
    context *c = s->c;
    const sp_value *op = s->op;
    if (is_malloc(op))
        return sp_e_pair(c, sp_e_name(c, "malloc"), sp_e_name(c, sp_call_effects(op)->family));
    sp_term name =
        sp_e_pair(c, sp_e_name(c, op->text), sp_e_name(c, is_opaque(op) ? op->unmodelled : NULL));
    uint64_t numbers[] = {op->op,
                          op->op == SP_OP_LOCAL ? 0 : op->aux,
                          op->flags & ~(uint32_t)(SP_TAIL | SP_NONTEMPORAL),
                          !op->ordering,
                          heap_role(op),
                          is_opaque(op) || op->op == SP_OP_LOCAL ? op->align : 0,
                          is_opaque(op) ? op->source_align << 8 | op->ordering : 0};
    for (size_t i = 0; i < SP_COUNT_OF(numbers); i++)
        if (numbers[i])
            name = sp_e_pair(c, name, sp_t_const(c->t, 128, (sp_u128)i << 64 | numbers[i]));
    for (uint32_t i = 0; op->op == SP_OP_SCOPE && e->labels && i < e->labels->tags.scope_count; i++)
        name = sp_e_pair(c, name, sp_t_const(c->t, TOKEN_BITS, e->labels->tags.scopes[i].id));
    for (uint32_t i = 0; op->op != SP_OP_LOCAL && i < op->arg_count; i++)
        name = sp_e_passing(c, name, sp_arg_attrs(op, i));
    return sp_e_passing(c, name, sp_result_attrs(op));
}

// 'invoke': a landing that lists only some types lets the other exceptions pass by.
static const char *clauses_of(const sp_value *call) {
    if (call->op != SP_OP_CALL || call->next->op != SP_OP_CAUGHT)
        return NULL;
    SP_EACH_VALUE(op, call->block->succs.at[1])
        if (op->op == SP_OP_LANDING && op->text && strcmp(op->text, "cleanup") != 0)
            return op->text;
    return NULL;
}

// An allocation may be left out, unless it must fail.
static bool may_succeed(const sp_value *op) {
    uint32_t operand = op->op == SP_OP_CALL ? sp_call_effects(op)->align_arg : 0;
    if (!operand)
        return true;
    sp_u128 align = op->args[operand]->op == SP_OP_CONST ? sp_const_bits(op->args[operand]) : 0;
    return align && !(align & (align - 1));
}

static void say_who_can_tell(step *s, event *e) {
    context *c = s->c;
    const sp_value *op = s->op;
    uint32_t effects = effects_of(op), writes_only_args = SP_FN_NO_WRITE & ~SP_FN_NO_WRITE_ARG;
    e->may_return = !(effects & SP_FN_NORETURN);
    e->may_unwind = op->op == SP_OP_CALL && !(effects & SP_FN_NOUNWIND);
    e->may_halt = !(effects & SP_FN_WILLRETURN);
    if (is_opaque(op))
        return;
    uint32_t freed = heap_role(op) ? sp_call_effects(op)->freed_arg : 0;
    if (heap_role(op))
        e->silent = (effects & NO_OTHER) == NO_OTHER && may_succeed(op) && e->may_return &&
                    (!freed || sp_origins_within(e->operands[freed]->origins, c->unmatched));
    else if (op->op == SP_OP_CALL)
        e->silent =
            (effects & (ENDS | writes_only_args | SP_FN_NORETURN)) == (ENDS | writes_only_args);
    else
        e->silent = op->op == SP_OP_LOCAL || op->op == SP_OP_SCOPE ||
                    (is_marker(op) && sp_origins_within(e->operands[0]->origins, c->unmatched));
    e->repeatable =
        op->op == SP_OP_CALL && !heap_role(op) && (effects & SP_FN_NO_WRITE) == SP_FN_NO_WRITE;
    // A fence only takes executions away, and a new scope promises less.
    e->optional = op->op == SP_OP_FENCE || op->op == SP_OP_SCOPE;
}

event sp_e_event(step *s) {
    context *c = s->c;
    const sp_value *op = s->op;
    value *operands = SP_NEW_ARRAY(c->arena, value, op->arg_count + 1);
    const sp_type **types = SP_NEW_ARRAY(c->arena, const sp_type *, op->arg_count + 1);
    for (uint32_t i = 0; i < op->arg_count; i++) {
        types[i] = op->args[i]->type;
        operands[i] =
            sp_e_promised(s, types[i], sp_c_get(s, op->args[i]), sp_arg_attrs(op, i), false);
    }
    event e = {.operand_count = op->arg_count,
               .operands = operands,
               .types = types,
               .result = op->type,
               .unseen = c->none,
               .labels = sp_e_labels(s, sp_e_word(c, 0)),
               .catches = clauses_of(op)};
    e.name = name_of(s, &e);
    if (op->op == SP_OP_CALL || is_opaque(op))
        add_call_ways(s, &e);
    else if (is_marker(op))
        sp_e_renew(s, *operands[0], op->op == SP_OP_LIFE_END ? c->poison_byte : c->undef_byte,
                   op->op == SP_OP_LIFE_END ? RELEASES : ACQUIRES);
    else if (op->op != SP_OP_LOCAL && op->op != SP_OP_SCOPE)
        add_ordered_ways(s, &e);
    say_who_can_tell(s, &e);
    if (allocates(op))
        e.size = block_size(s, operands);
    if (is_malloc(op) || op->op == SP_OP_LOCAL) {
        lane size = sp_e_defined(c, e.size);
        operands[0] = sp_memdup(c->arena, &size, sizeof size);
        types[0] = sp_type_scalar(c->arena, SP_TYPE_INT, c->width, 0);
        e.operand_count = 1;
    }
    return e;
}

// `noalias` is true of an operand that no other way meets.
static bool is_only_way(const context *c, const event *e, uint32_t operand) {
    for (const way *it = e->ways.at; it < e->ways.at + e->ways.count; it++)
        if (e->types[operand]->kind != SP_TYPE_PTR ||
            (it->operand != operand && it->how &&
             sp_e_may_alias(c, it->region.origins, e->operands[operand]->origins)))
            return false;
    return true;
}

// Each promise is a fact about the event. Src's are assumed, so tgt may keep them or drop them.
static void promise(step *s, const event *e, sp_term token) {
    context *c = s->c;
    const sp_value *op = s->op;
    const sp_effects *stated = op->op == SP_OP_CALL ? sp_call_effects(op) : &sp_no_effects;
    uint64_t flags =
        (op->op == SP_OP_CALL ? stated->flags | effects_of(op) : 0) & ~(uint32_t)SP_FN_LIBRARY;
    uint64_t own = s->frame->func->effects.flags & INHERITED;
    // Of the function, "other" memory is only the caller's.
    if (op->op == SP_OP_CALL || is_opaque(op))
        flags |= (own & ~(uint32_t)NO_OTHER) | ((own | flags) & NO_OTHER) << 32;
    else
        flags |= own & ~effects_of(op);
    // A weaker ordering promises that nothing depends on a stronger one.
    if (op->ordering && !is_opaque(op))
        flags |= (uint64_t)((acquires(op) ? 0 : 1) | (releases(op) ? 0 : 2) |
                            (op->ordering == SP_SEQ_CST ? 0 : 4))
                 << 56;
    bool shows_stack = sp_origins_meet(s->escapes->readable, c->stack);
    for (uint32_t i = 0; i < e->operand_count && !is_malloc(op); i++) {
        const sp_attrs *attrs = sp_arg_attrs(op, i);
        uint32_t kept = attrs->flags & SP_ATTR_BYVAL ? 0 : attrs->flags | operand_promises(op, i);
        if (kept & SP_ATTR_NOALIAS && is_only_way(c, e, i))
            kept &= ~(uint32_t)SP_ATTR_NOALIAS;
        for (uint32_t j = 0; j < e->types[i]->lane_count && !(attrs->flags & SP_ATTR_BYVAL); j++)
            shows_stack |=
                e->operands[i][j].object && sp_origins_meet(e->operands[i][j].origins, c->stack);
        if (i || op->op != SP_OP_CALL || op->arg_attrs)
            sp_e_promise_pointer(s, token, i + 2, attrs,
                                 sp_type_has_pointer(e->types[i]) && i ? kept : attrs->flags);
    }
    // What the callee reads of the variable arguments lies on the stack too.
    if (op->flags & SP_TAIL && (shows_stack || s->frame->func->abi))
        flags |= UINT64_C(1) << 63;
    sp_e_promise_bits(s, token, 0, flags);
    sp_e_promise_bits(s, token, 1, sp_result_attrs(op)->flags & SP_ATTR_NOALIAS && !heap_role(op));
    if (!is_malloc(op))
        sp_e_promise_role(s, token, stated);
    if (e->labels && op->op != SP_OP_SCOPE)
        sp_c_claim(s, (claim){.region = {c->none, token, token, sp_e_word(c, 1), false},
                              .labels = e->labels});
}

static void hand_over(step *s, uint32_t operand, lane pointer) {
    const sp_value *op = s->op;
    uint32_t flags = operand_promises(op, operand);
    const uint32_t against[USES] = {[USE_READ] = SP_ATTR_NO_READ,
                                    [USE_WRITE] = SP_ATTR_NO_WRITE,
                                    [USE_ADDRESS] = SP_ATTR_KEEPS_NO_ADDRESS |
                                                    SP_ATTR_KEEPS_NO_NULLNESS |
                                                    SP_ATTR_RETURNS_NO_ADDRESS,
                                    [USE_FREE] = SP_ATTR_NOFREE};
    for (use how = 0; how < USES; how++)
        if (~flags & against[how])
            sp_e_use(s, pointer, how, true);
    bool as_integer = !(flags & SP_ATTR_RETURNS_NO_ACCESS) && !sp_type_has_pointer(op->type);
    if (as_integer || !(flags & SP_ATTR_KEEPS_NO_ACCESS))
        sp_e_escape(s, pointer.origins, as_integer || !(flags & SP_ATTR_KEEPS_NO_WRITE));
}

// A speculatable callee is defined on any operands, so src's word for that counts everywhere.
static sp_term total_callee(step *s) {
    const sp_value *op = s->op;
    return op->op == SP_OP_CALL && effects_of(op) & SP_FN_SPECULATABLE &&
                   op->args[0]->op == SP_OP_GLOBAL
               ? sp_e_global(s->c, op->args[0]->global)->bits
               : NULL;
}

void sp_e_promise_total(step *s) {
    if (total_callee(s))
        sp_e_promise_bits(s, total_callee(s), 0, effects_of(s->op));
}

void sp_e_enter_event(step *s, const event *e, sp_term token) {
    context *c = s->c;
    const sp_value *op = s->op;
    uint32_t effects = effects_of(op);
    bool is_total = total_callee(s) && e->repeatable && e->silent && !op->arg_attrs && !e->labels;
    if (!is_total)
        promise(s, e, token);
    if (e->repeatable && !is_total)
        sp_c_require(s, SP_T_CALL(c->t, "defined", SP_BOOL, token));
    if (op->op == SP_OP_CALL && !is_malloc(op))
        sp_c_require(s, sp_t_not(c->t, sp_e_ill_defined(c, *e->operands[0])));
    if (op->op == SP_OP_SCOPE)
        sp_c_barrier(s, c->none, RESCOPES, e->labels);
    if (op->op == SP_OP_SCOPE || is_marker(op) || is_malloc(op))
        return;
    for (uint32_t i = op->op == SP_OP_CALL; i < e->operand_count; i++)
        for (uint32_t j = 0; j < e->types[i]->lane_count; j++)
            if (e->operands[i][j].object)
                hand_over(s, i, e->operands[i][j]);
    bool is_call = op->op == SP_OP_CALL || is_opaque(op);
    uint32_t syncs = !is_call ? (releases(op) ? RELEASES : 0) | (acquires(op) ? ACQUIRES : 0)
                     : effects & SP_FN_NOSYNC || (effects & NO_OTHER) == NO_OTHER ||
                             (effects & SP_FN_NO_WRITE) == SP_FN_NO_WRITE
                         ? 0
                         : RELEASES | ACQUIRES;
    // Another thread may free what it can reach, whatever the callee promises.
    if (op->op == SP_OP_CALL && sp_call_effects(op)->freed_arg &&
        e->operands[sp_call_effects(op)->freed_arg]->object)
        sp_c_barrier(s, e->operands[sp_call_effects(op)->freed_arg]->origins,
                     FREES | RELEASES | KILLS, NULL);
    if (!is_call && syncs & RELEASES)
        sp_c_barrier(s, c->all, RELEASES, NULL);
    if (syncs)
        sp_c_barrier(s, s->escapes->readable, syncs | FREES | RETYPES, NULL);
    for (const way *it = e->ways.at; is_call && it < e->ways.at + e->ways.count; it++) {
        uint32_t flags = it->operand == NO_OPERAND ? 0 : operand_promises(op, it->operand);
        bool frees = !(effects & SP_FN_NOFREE) && !(flags & SP_ATTR_NOFREE);
        if (it->how & WRITES && it->region.origins != c->origins.at[HIDDEN].alone &&
            !(syncs && it->operand == NO_OPERAND))
            sp_c_barrier(s, it->region.origins, RETYPES | (frees ? FREES : 0), NULL);
    }
}

static value new_object(step *s, const event *e, sp_term token, bool alone) {
    context *c = s->c;
    const origins *made = c->origins.at[s->frame->origin_of[s->op->id] + alone].alone;
    lane *pointer = (lane *)sp_e_unknown(c, "result", token, s->op->type, made);
    if (allocates(s->op))
        *pointer = sp_e_pointer(c, pointer->bits, pointer->object, made);
    // Where tgt has no such allocation, src's is taken to succeed if it can.
    if (allocates(s->op) && (alone || s->op->op == SP_OP_LOCAL))
        sp_c_know(s, sp_t_implies(c->t, sp_t_sle(c->t, sp_e_word(c, 0), e->size),
                                  sp_t_and(c->t, sp_t_nonzero(c->t, pointer->bits),
                                           sp_e_aligned(c, pointer->bits, s->op->align))));
    return pointer;
}

value sp_e_event_result(step *s, const event *e, sp_term token, bool alone) {
    context *c = s->c;
    const sp_value *op = s->op;
    uint32_t effects = effects_of(op);
    bool is_new = sp_result_attrs(op)->flags & SP_ATTR_NOALIAS && op->op == SP_OP_CALL &&
                  !is_opaque(op) && op->type->kind == SP_TYPE_PTR && !op->type->space &&
                  !(effects & SP_FN_NO_WRITE_HIDDEN);
    if ((allocates(op) || is_new) && (op->op == SP_OP_LOCAL || !c->symbolic.null_is_valid))
        return new_object(s, e, token, alone);
    const origins *from = s->escapes->readable;
    for (uint32_t i = 1; op->op == SP_OP_CALL && i < e->operand_count; i++) {
        uint32_t flags = operand_promises(op, i);
        if (flags & SP_ATTR_RETURNED && sp_type_equal(e->types[i], op->type))
            return e->operands[i];
        for (uint32_t j = 0; j < e->types[i]->lane_count && !(flags & SP_ATTR_RETURNS_NO_ACCESS);
             j++)
            if (e->operands[i][j].object)
                from = sp_origins_or(&c->sets, from, e->operands[i][j].origins);
    }
    return sp_e_unknown(c, "result", token, op->type, from);
}

// "Object Lifetime", and `allockind`: a block is new memory, unless it is null.
static void begin_object(step *s, const event *e, lane pointer) {
    context *c = s->c;
    const sp_value *op = s->op;
    if (op->op == SP_OP_LOCAL) {
        sp_e_renew(s, pointer, c->undef_byte, 0);
        return;
    }
    sp_term succeeds = sp_t_nonzero(c->t, pointer.bits);
    content moved = sp_c_contents(s, (region){0});
    sp_e_renew(s, pointer, heap_role(op) == SP_HEAP_ALLOC_ZEROED ? c->zero_byte : c->undef_byte, 0);
    sp_c_grant(
        s, (claim){.region = sp_e_region(pointer, e->size), .right = MAY_WRITE, .guard = succeeds});
    if (heap_role(op) != SP_HEAP_REALLOC)
        return;
    // 'realloc' moves the bytes. If it fails, the old block stays, unless the size was zero.
    lane old = *e->operands[sp_call_effects(op)->freed_arg];
    moved.from = sp_e_region(old, NULL);
    sp_c_write(s, sp_e_region(pointer, e->size), moved, NULL, sp_t_nonzero(c->t, old.bits));
    sp_c_write(s, (region){.origins = old.origins, .object = old.object},
               (content){.kind = FILLED, .byte = c->poison_byte}, NULL,
               sp_t_or(c->t, succeeds, sp_t_is_zero(c->t, e->size)));
}

void sp_e_leave_event(step *s, const event *e, value result) {
    const sp_value *op = s->op;
    if (allocates(op) && sp_origins_meet(result->origins, s->c->outer) &&
        (heap_role(op) == SP_HEAP_ALLOC_ZEROED || moves_block(op)))
        sp_c_stop(s, "a zeroed block is not modelled where null is valid");
    if (allocates(op) && !sp_origins_meet(result->origins, s->c->outer))
        begin_object(s, e, *result);
    if (op->type->lane_count)
        sp_c_set(s, op, sp_e_promised(s, op->type, result, sp_result_attrs(op), false));
}

outcome sp_e_event_outcome(const step *s, ending how) {
    const sp_value *next = s->op->next;
    bool has_landing = s->op->op == SP_OP_CALL && next->op == SP_OP_CAUGHT;
    if (how == PASSES_BY || (how == IS_CAUGHT && !has_landing))
        return (outcome){.next = &sp_e_unwinding};
    return has_landing ? (outcome){.edge = how == IS_CAUGHT} : (outcome){.next = sp_e_skip(next)};
}
