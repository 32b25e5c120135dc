// Ops in which the world outside acts: calls ('call', "Function Attributes"), the ops of
// atomics.c, and the making and ending of objects that may be made many times.
#include <string.h>

#include "verify/semantics/semantics.h"

enum {
    ENDS = SP_FN_NOUNWIND | SP_FN_WILLRETURN,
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

// What the op is known not to do. Its own bytes, and what other threads do, are set apart.
static uint32_t effects_of(const sp_value *op) {
    if (is_opaque(op))
        return 0;
    if (op->op != SP_OP_CALL) {
        // A volatile store need not return.
        uint32_t does = (op->flags & SP_VOLATILE ? NO_HIDDEN | SP_FN_NOSYNC : 0) |
                        (op->flags & SP_VOLATILE && op->op != SP_OP_LOAD ? SP_FN_WILLRETURN : 0);
        does |= (sp_e_order(op) ? SP_FN_NOSYNC : 0) |
                (op->op == SP_OP_FENCE ? NO_OTHER | NO_HIDDEN : 0);
        return HARMLESS & ~does;
    }
    uint32_t flags = sp_call_effects(op)->flags;
    // To unwind out of a `nounwind` function is undefined.
    flags |= op->next->op == SP_OP_CAUGHT ? 0 : op->block->func->effects.flags & SP_FN_NOUNWIND;
    uint32_t progresses = SP_FN_MUSTPROGRESS | SP_FN_NO_WRITE | SP_FN_NOSYNC;
    if ((flags & progresses) == progresses)
        flags |= SP_FN_WILLRETURN;
    if ((flags & SP_FN_NO_WRITE) == SP_FN_NO_WRITE)
        flags |= SP_FN_NOFREE;
    return flags;
}

// Which of RELEASES and ACQUIRES the event may do. A callee needs a lock that it may write.
static uint32_t syncs_of(const sp_value *op) {
    uint32_t effects = effects_of(op), no_lock = SP_FN_NO_WRITE & ~SP_FN_NO_WRITE_ERRNO;
    if (op->op != SP_OP_CALL && !is_opaque(op))
        return sp_e_order(op) & (RELEASES | ACQUIRES);
    bool is_alone =
        effects & SP_FN_NOSYNC || (effects & no_lock) == no_lock ||
        ((effects & NO_OTHER) == NO_OTHER && (heap_role(op) || effects & SP_FN_LIBRARY));
    return is_alone ? 0 : RELEASES | ACQUIRES;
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
        return SP_ATTR_NOCAPTURE;
    // 'memory': a pointer within an aggregate is no pointer argument, so it may count as "other".
    sp_type_kind kind = op->args[operand]->type->kind;
    uint32_t others = kind == SP_TYPE_STRUCT || kind == SP_TYPE_ARRAY ? ~effects : 0;
    if (effects & SP_FN_NO_READ_ARG && !(others & SP_FN_NO_READ_OTHER))
        flags |= SP_ATTR_NO_READ;
    if (effects & SP_FN_NO_WRITE_ARG && !(others & SP_FN_NO_WRITE_OTHER))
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

void sp_e_add_way(step *s, event *e, way it) {
    // The tags of an atomic say nothing of what other threads do.
    it.labels = it.operand != NO_OPERAND || s->op->op == SP_OP_CALL ? e->labels : NULL;
    // 'call': a tail call touches none of the function's own stack.
    if (s->op->flags & SP_TAIL && !it.copied && (s->op->op == SP_OP_CALL || is_opaque(s->op)))
        it.region.origins = sp_origins_without(&s->c->sets, it.region.origins, s->c->stack);
    if (it.operand != NO_OPERAND || (it.how && it.region.origins->count))
        SP_PUSH(s->c->arena, e->ways, it);
}

void sp_e_add_world(step *s, event *e, const origins *of, uint32_t how, change to) {
    sp_e_add_way(s, e,
                 (way){.region.origins = of, .how = how, .operand = NO_OPERAND, .change = to});
}

// Whether other threads may use these objects while the callee runs.
static bool meets_threads(const step *s, const event *e, const origins *of) {
    return !(effects_of(s->op) & SP_FN_NOSYNC) && sp_e_may_alias(s->c, e->shared, of);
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
    if (moves_block(s->op) && operand == sp_call_effects(s->op)->freed_arg)
        it.how = READS;
    // Another thread knows where its bytes lie, and even a `nosync` callee may use atomics.
    it.blind &= it.copied || !it.how || !sp_e_may_alias(c, e->shared, pointer.origins) ||
                sp_origins_within(pointer.origins, c->immutable);
    if (it.copied) {
        it.region = sp_e_access(s, pointer, sp_e_word(c, attrs->pointee_size), 1,
                                (claim){.labels = e->labels});
    } else if (is_scalar) {
        it.overwritten = attrs->initializes;
        it.overwritten_count = attrs->initializes_count;
        it.how |= it.overwritten_count ? WRITES : 0;
        lane extent = *e->operands[attrs->extent_arg];
        if (attrs->extent_arg && extent.bits->width <= c->width && sp_t_is_false(extent.varies))
            it.region = sp_e_region(pointer, sp_t_zext(c->t, extent.bits, c->width));
    }
    // `initializes`: the callee's write may be atomic, and then a plain one must have come first.
    if (it.how && !it.overwritten_count && sp_origins_meet(pointer.origins, s->frame->initialized))
        it.how |= READS;
    if (it.how & READS)
        sp_e_escape_contents(s, pointer.origins);
    sp_e_add_way(s, e, it);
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
    if (others && sp_origins_meet(s->escapes->writable, s->frame->initialized))
        others |= READS;
    sp_e_add_world(s, e, s->escapes->readable, others & READS, TO_ANYTHING);
    sp_e_add_world(s, e, s->escapes->writable, others & WRITES, TO_ANYTHING);
    // It may jump back to the caller.
    if (effects & SP_FN_NORETURN)
        sp_e_add_world(s, e, c->lent, others & READS, TO_ANYTHING);
    sp_e_add_world(s, e, c->origins.at[OUTSIDE].alone,
                   allowed(effects, SP_FN_NO_READ_ERRNO, SP_FN_NO_WRITE_ERRNO) & ~others &
                       (heap_role(op) ? WRITES : READS | WRITES),
                   TO_ANYTHING);
    sp_e_add_world(s, e, c->origins.at[HIDDEN].alone,
                   allowed(effects, SP_FN_NO_READ_HIDDEN, SP_FN_NO_WRITE_HIDDEN), TO_ANYTHING);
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
        sp_e_require_defined(s, *factors[i]);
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
    uint64_t numbers[] = {
        op->op,
        op->op == SP_OP_LOCAL ? 0 : op->aux,
        op->flags & ~(uint32_t)(SP_TAIL | SP_NONTEMPORAL),
        op->ordering < SP_MONOTONIC ? op->ordering : SP_MONOTONIC,
        op->op == SP_OP_LOCAL && s->frame->starts_dead[op->id],
        heap_role(op),
        is_opaque(op) || op->op == SP_OP_LOCAL ? op->align : 0,
        is_opaque(op) || op->op == SP_OP_CMPXCHG ? op->source_align << 8 | op->ordering : 0};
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
    e->movable =
        op->op == SP_OP_CALL && !heap_role(op) && !op->text && op->next->op != SP_OP_CAUGHT &&
        (effects & (ENDS | SP_FN_NORETURN)) == ENDS &&
        (effects & SP_FN_NOSYNC || (effects & (NO_OTHER | NO_HIDDEN)) == (NO_OTHER | NO_HIDDEN)) &&
        !sp_attrs_dereferenceable(sp_result_attrs(op)) &&
        !sp_result_attrs(op)->dereferenceable_or_null;
    // A new scope promises less.
    e->optional = op->op == SP_OP_SCOPE;
}

// A callee cannot synchronise through memory that no other thread knows of.
static bool reaches_lock(const step *s, const event *e) {
    for (const way *it = e->ways.at; it < e->ways.at + e->ways.count; it++)
        if (it->how && (it->operand == NO_OPERAND || !sp_e_is_private(s, it->region.origins) ||
                        sp_origins_meet(it->region.origins, s->c->lent)))
            return true;
    return false;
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
               .shared = s->escapes->readable,
               .labels = sp_e_labels(s, sp_e_word(c, 0)),
               .catches = clauses_of(op),
               .syncs = syncs_of(op)};
    e.name = name_of(s, &e);
    if (op->op == SP_OP_CALL || is_opaque(op))
        add_call_ways(s, &e);
    else if (is_marker(op))
        sp_e_renew(s, *operands[0], op->op == SP_OP_LIFE_END ? c->poison_byte : c->undef_byte,
                   op->op == SP_OP_LIFE_END ? RELEASES : ACQUIRES);
    else if (op->op != SP_OP_LOCAL && op->op != SP_OP_SCOPE)
        sp_e_describe_ordered(s, &e);
    e.syncs = op->op != SP_OP_CALL || reaches_lock(s, &e) ? e.syncs : 0;
    say_who_can_tell(s, &e);
    if (allocates(op))
        e.size = block_size(s, operands);
    if (is_malloc(op) || op->op == SP_OP_LOCAL) {
        // All sizes that no object can have are as one.
        lane size = sp_e_defined(c, sp_t_ite(c->t, sp_t_sle(c->t, sp_e_word(c, 0), e.size), e.size,
                                             sp_t_ones(c->t, c->width)));
        operands[0] = sp_memdup(c->arena, &size, sizeof size);
        types[0] = sp_type_scalar(c->arena, SP_TYPE_INT, c->width, 0);
        e.operand_count = 1;
    }
    return e;
}

// `noalias` is true of an operand that no other way meets, and no other thread.
static bool is_only_way(const step *s, const event *e, uint32_t operand) {
    const context *c = s->c;
    if (e->types[operand]->kind != SP_TYPE_PTR ||
        meets_threads(s, e, e->operands[operand]->origins))
        return false;
    for (const way *it = e->ways.at; it < e->ways.at + e->ways.count; it++)
        if (it->operand != operand && it->how &&
            sp_e_may_alias(c, it->region.origins, e->operands[operand]->origins))
            return false;
    return true;
}

// Those that the callee has as a whole, and that the function passes down to it.
static uint64_t promised_effects(const step *s, bool is_total) {
    const sp_value *op = s->op;
    uint64_t own = s->frame->func->effects.flags & INHERITED;
    if (is_total || (op->op != SP_OP_CALL && !is_opaque(op)))
        return own & ~effects_of(op);
    uint64_t flags = op->op == SP_OP_CALL
                         ? (sp_call_effects(op)->flags | effects_of(op)) & ~(uint32_t)SP_FN_LIBRARY
                         : 0;
    // What the function says of "other" memory and of freeing is only of the caller's memory.
    const uint64_t weaker = NO_OTHER | SP_FN_NOFREE;
    return flags | (own & ~weaker) | ((own | flags) & weaker) << 32;
}

// What the callee reads of the variable arguments lies on the stack too.
static bool shows_stack(const step *s, const event *e) {
    bool shows = s->frame->func->abi || sp_origins_meet(e->shared, s->c->stack);
    for (uint32_t i = 0; i < e->operand_count; i++)
        for (uint32_t j = 0; j < e->types[i]->lane_count; j++)
            shows |= !(sp_arg_attrs(s->op, i)->flags & SP_ATTR_BYVAL) && e->operands[i][j].object &&
                     sp_origins_meet(e->operands[i][j].origins, s->c->stack);
    return shows;
}

static uint32_t promised_of_operand(const step *s, const event *e, uint32_t operand) {
    uint32_t flags = sp_arg_attrs(s->op, operand)->flags;
    if (!operand || !sp_type_has_pointer(e->types[operand]))
        return flags;
    if (flags & SP_ATTR_BYVAL)
        return flags & (SP_ATTR_NO_READ | SP_ATTR_NO_WRITE | SP_ATTR_RETURNED);
    if (flags & SP_ATTR_NOALIAS && s->frame->side == TGT && is_only_way(s, e, operand))
        return (flags | operand_promises(s->op, operand)) & ~(uint32_t)SP_ATTR_NOALIAS;
    return flags | operand_promises(s->op, operand);
}

// Each promise is a fact about the event. Src's are assumed, so tgt may keep them or drop them.
static void promise(step *s, const event *e, sp_term token, bool is_total) {
    context *c = s->c;
    const sp_value *op = s->op;
    for (uint32_t i = 0; i < e->operand_count && !is_malloc(op) && !is_total; i++)
        sp_e_promise_pointer(s, token, i + 2, sp_arg_attrs(op, i), promised_of_operand(s, e, i));
    uint64_t is_tail = op->flags & SP_TAIL && shows_stack(s, e);
    sp_e_promise_bits(s, token, 0, promised_effects(s, is_total) | is_tail << 63);
    sp_e_promise_bits(s, token, 1, sp_result_attrs(op)->flags & SP_ATTR_NOALIAS && !heap_role(op));
    if (op->op == SP_OP_CALL && !is_malloc(op))
        sp_e_promise_role(s, token, sp_call_effects(op));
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
    bool as_integer = false;
    for (uint32_t i = 0; i < op->type->lane_count && !(flags & SP_ATTR_RETURNS_NO_ACCESS); i++)
        as_integer |= op->type->lanes[i].type->kind != SP_TYPE_PTR;
    if (as_integer || !(flags & SP_ATTR_KEEPS_NO_ACCESS))
        sp_e_escape(s, pointer.origins, as_integer || !(flags & SP_ATTR_KEEPS_NO_WRITE));
}

// A speculatable callee is defined on any operands, so src's word for that counts everywhere.
static sp_term total_callee(step *s) {
    const sp_value *op = s->op;
    return op->op == SP_OP_CALL && effects_of(op) & SP_FN_SPECULATABLE &&
                   op->args[0]->op == SP_OP_GLOBAL &&
                   !(op->args[0]->global->flags & SP_GLOBAL_UNCERTAIN)
               ? sp_e_global(s->c, op->args[0]->global)->bits
               : NULL;
}

void sp_e_promise_total(step *s) {
    sp_term callee = total_callee(s);
    if (!callee)
        return;
    // What one call alone says may be true only because that call is never reached.
    void **other = sp_map_slot(s->c->arena, &s->frame->total_calls, &callee->id, sizeof callee->id);
    if (*other && effects_of(*other) != effects_of(s->op))
        sp_c_stop(s, "the calls of a speculatable function have different attributes");
    *other = (void *)s->op;
    sp_e_promise_bits(s, callee, 0, effects_of(s->op));
}

static void raise_barriers(step *s, const event *e) {
    context *c = s->c;
    const sp_value *op = s->op;
    bool is_call = op->op == SP_OP_CALL || is_opaque(op);
    // The callee is the same in tgt, whatever is said of it there.
    uint32_t syncs = is_call && s->frame->side == TGT ? 0 : e->syncs,
             freed = op->op == SP_OP_CALL ? sp_call_effects(op)->freed_arg : 0;
    if (freed && e->operands[freed]->object)
        sp_c_barrier(s, e->operands[freed]->origins, FREES | RELEASES | KILLS, NULL);
    if ((!is_call || s->frame->publishes) && syncs & RELEASES)
        sp_c_barrier(s, c->all, RELEASES, NULL);
    // Another thread may free what it is given, whatever the callee promises.
    if (syncs)
        sp_c_barrier(s, s->escapes->readable,
                     syncs | RETYPES | OUTDATES | (syncs & RELEASES ? FREES : 0), NULL);
    for (const way *it = e->ways.at; it < e->ways.at + e->ways.count; it++) {
        bool is_world = it->operand == NO_OPERAND;
        if (it->region.origins == c->origins.at[HIDDEN].alone || (is_world && syncs & RELEASES))
            continue;
        bool frees = !(effects_of(op) & SP_FN_NOFREE) &&
                     (is_world || !(operand_promises(op, it->operand) & SP_ATTR_NOFREE));
        uint64_t kinds = 0;
        if (is_world && !is_call)
            kinds = it->how & READS ? RELEASES | FREES | RETYPES | OUTDATES : 0;
        else if (it->how & WRITES && (is_call || op->op != SP_OP_LOAD))
            kinds = sp_e_retyped_by(s, it->labels) | (is_call ? OUTDATES : 0) | (frees ? FREES : 0);
        sp_c_barrier(s, it->region.origins, kinds, NULL);
    }
}

void sp_e_enter_event(step *s, const event *e, sp_term token) {
    context *c = s->c;
    const sp_value *op = s->op;
    bool is_total = total_callee(s) && e->repeatable && e->silent && !op->arg_attrs;
    promise(s, e, token, is_total);
    if (e->repeatable && !is_total)
        sp_c_require(s, SP_T_CALL(c->t, "defined", SP_BOOL, token));
    if (op->op == SP_OP_CALL && !is_malloc(op))
        sp_e_require_defined(s, *e->operands[0]);
    if (op->op == SP_OP_SCOPE)
        sp_c_barrier(s, c->none, RESCOPES, e->labels);
    if (op->op == SP_OP_SCOPE || is_marker(op) || is_malloc(op))
        return;
    for (uint32_t i = op->op == SP_OP_CALL; i < e->operand_count; i++)
        for (uint32_t j = 0; j < e->types[i]->lane_count; j++)
            if (e->operands[i][j].object)
                hand_over(s, i, e->operands[i][j]);
    raise_barriers(s, e);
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
                                  sp_t_and(c->t,
                                           !alone && s->op->type->space
                                               ? sp_t_bool(c->t, true)
                                               : sp_t_nonzero(c->t, pointer->bits),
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
        sp_e_renew(s, pointer, s->frame->starts_dead[op->id] ? c->poison_byte : c->undef_byte, 0);
        return;
    }
    sp_term succeeds = sp_t_nonzero(c->t, pointer.bits);
    content moved = sp_c_contents(s, (region){0});
    bool is_zeroed = heap_role(op) == SP_HEAP_ALLOC_ZEROED;
    sp_e_renew(s, pointer, is_zeroed && !c->resizes ? c->zero_byte : c->undef_byte, 0);
    // What lies past its end shows when it grows.
    if (is_zeroed && c->resizes)
        sp_c_write(s, sp_e_region(pointer, e->size),
                   (content){.kind = FILLED, .byte = c->zero_byte}, NULL, NULL);
    sp_c_grant(
        s, (claim){.region = sp_e_region(pointer, e->size), .right = MAY_WRITE, .guard = succeeds});
    if (heap_role(op) != SP_HEAP_REALLOC)
        return;
    // 'realloc' moves the bytes. If it fails, the old block stays, unless the size was zero.
    lane old = *e->operands[sp_call_effects(op)->freed_arg];
    moved.from = sp_e_region(old, NULL);
    sp_term had = sp_e_size_of(c, old.object),
            kept = sp_t_ite(c->t, sp_t_ult(c->t, had, e->size), had, e->size);
    sp_c_write(s, sp_e_region(pointer, kept), moved, NULL, sp_t_nonzero(c->t, old.bits));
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
