// Describes the ops in which the world outside acts, by their names and their ways into memory:
// calls
// ('call'), the ops of atomics.c, and the making and ending of objects that may be made many times.
#include <string.h>

#include "verify/semantics/effects.h"

enum {
    HIDES_ADDRESS = SP_ATTR_KEEPS_NO_ACCESS | SP_ATTR_KEEPS_NO_ADDRESS | SP_ATTR_RETURNS_NO_ACCESS |
                    SP_ATTR_RETURNS_NO_ADDRESS,
};

static uint32_t allowed(uint32_t flags, uint32_t no_read, uint32_t no_write) {
    return (flags & no_read ? 0 : READS) | (flags & no_write ? 0 : WRITES);
}

void sp_e_add_way(step *s, event *e, way it) {
    // The tags of an atomic say nothing of what other threads do.
    it.labels = it.operand != NO_OPERAND || s->op->op == SP_OP_CALL ? e->labels : NULL;
    // 'call': a tail call touches none of the function's own stack.
    if (s->op->flags & SP_TAIL && !it.copied && (s->op->op == SP_OP_CALL || sp_e_is_opaque(s->op)))
        it.region.origins = sp_origins_without(&s->c->sets, it.region.origins, s->c->stack);
    if (it.operand != NO_OPERAND || (it.how && it.region.origins->count))
        SP_PUSH(s->c->arena, e->ways, it);
}

void sp_e_add_world(step *s, event *e, const origins *of, uint32_t how, change to) {
    sp_e_add_way(s, e,
                 (way){.region.origins = of, .how = how, .operand = NO_OPERAND, .change = to});
}

static void add_argument(step *s, event *e, uint32_t operand, lane pointer) {
    context *c = s->c;
    const sp_attrs *attrs = sp_e_is_opaque(s->op) ? &sp_no_attrs : sp_arg_attrs(s->op, operand);
    uint32_t flags = sp_e_operand_promises(s->op, operand);
    bool is_scalar = e->types[operand]->kind == SP_TYPE_PTR && pointer.bits->width == c->width;
    way it = {.region = {.origins = pointer.origins, .object = pointer.object},
              .how = allowed(flags, SP_ATTR_NO_READ, SP_ATTR_NO_WRITE),
              .operand = operand,
              .copied = attrs->flags & SP_ATTR_BYVAL,
              .blind =
                  is_scalar && (flags & HIDES_ADDRESS) == HIDES_ADDRESS && !sp_e_heap_role(s->op)};
    if (sp_e_moves_block(s->op) && operand == sp_call_effects(s->op)->freed_arg)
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
    uint32_t effects = sp_e_effects(op),
             freed = sp_e_heap_role(op) ? sp_call_effects(op)->freed_arg : 0;
    // Nobody sees what a block held when it was freed.
    if (sp_e_heap_role(op) == SP_HEAP_FREE && !c->symbolic.null_is_valid &&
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
                       (sp_e_heap_role(op) ? WRITES : READS | WRITES),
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

// All that must stay as it is.
static sp_term name_of(step *s, const event *e) {
    context *c = s->c;
    const sp_value *op = s->op;
    if (sp_e_is_malloc(op))
        return sp_e_pair(c, sp_e_name(c, "malloc"), sp_e_name(c, sp_call_effects(op)->family));
    sp_term name = sp_e_pair(c, sp_e_name(c, op->text),
                             sp_e_name(c, sp_e_is_opaque(op) ? op->unmodelled : NULL));
    uint64_t numbers[] = {
        op->op,
        op->op == SP_OP_LOCAL ? 0 : op->aux,
        op->flags & ~(uint32_t)(SP_TAIL | SP_NONTEMPORAL),
        op->ordering < SP_MONOTONIC ? op->ordering : SP_MONOTONIC,
        op->op == SP_OP_LOCAL && s->frame->starts_dead[op->id],
        sp_e_heap_role(op),
        sp_e_is_opaque(op) || op->op == SP_OP_LOCAL ? op->align : 0,
        sp_e_is_opaque(op) || op->op == SP_OP_CMPXCHG ? op->source_align << 8 | op->ordering : 0};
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
    uint32_t effects = sp_e_effects(op), writes_only_args = SP_FN_NO_WRITE & ~SP_FN_NO_WRITE_ARG;
    e->may_return = !(effects & SP_FN_NORETURN);
    e->may_unwind = op->op == SP_OP_CALL && !(effects & SP_FN_NOUNWIND);
    e->may_halt = !(effects & SP_FN_WILLRETURN);
    if (sp_e_is_opaque(op))
        return;
    uint32_t freed = sp_e_heap_role(op) ? sp_call_effects(op)->freed_arg : 0;
    if (sp_e_heap_role(op))
        e->silent = (effects & NO_OTHER) == NO_OTHER && may_succeed(op) && e->may_return &&
                    (!freed || sp_origins_within(e->operands[freed]->origins, c->unmatched));
    else if (op->op == SP_OP_CALL)
        e->silent =
            (effects & (ENDS | writes_only_args | SP_FN_NORETURN)) == (ENDS | writes_only_args);
    else
        e->silent =
            op->op == SP_OP_LOCAL || op->op == SP_OP_SCOPE ||
            (sp_e_is_marker(op) && sp_origins_within(e->operands[0]->origins, c->unmatched));
    e->repeatable =
        op->op == SP_OP_CALL && !sp_e_heap_role(op) && (effects & SP_FN_NO_WRITE) == SP_FN_NO_WRITE;
    e->movable =
        op->op == SP_OP_CALL && !sp_e_heap_role(op) && !op->text && op->next->op != SP_OP_CAUGHT &&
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
               .syncs = sp_e_syncs(op)};
    e.name = name_of(s, &e);
    if (op->op == SP_OP_CALL || sp_e_is_opaque(op))
        add_call_ways(s, &e);
    else if (sp_e_is_marker(op))
        sp_e_renew(s, *operands[0], op->op == SP_OP_LIFE_END ? c->poison_byte : c->undef_byte,
                   op->op == SP_OP_LIFE_END ? RELEASES : ACQUIRES);
    else if (op->op != SP_OP_LOCAL && op->op != SP_OP_SCOPE)
        sp_e_describe_ordered(s, &e);
    e.syncs = op->op != SP_OP_CALL || reaches_lock(s, &e) ? e.syncs : 0;
    say_who_can_tell(s, &e);
    if (sp_e_allocates(op))
        e.size = block_size(s, operands);
    if (sp_e_is_malloc(op) || op->op == SP_OP_LOCAL) {
        // All sizes that no object can have are as one.
        lane size = sp_e_defined(c, sp_t_ite(c->t, sp_t_sle(c->t, sp_e_word(c, 0), e.size), e.size,
                                             sp_t_ones(c->t, c->width)));
        operands[0] = sp_memdup(c->arena, &size, sizeof size);
        types[0] = sp_type_scalar(c->arena, SP_TYPE_INT, c->width, 0);
        e.operand_count = 1;
    }
    return e;
}
