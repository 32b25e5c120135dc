// Builds the product from the alignment: a step for each link whose ops are one, and two for each
// whose ops are not.
#include <string.h>

#include "verify/paired/product.h"

typedef struct builder {
    product *p;
    const sp_value *next[2]; // the first values of the block that have no node yet
    uint32_t rank, segment;
} builder;

static void add_fixed_local(product *p, side s, const sp_value *local) {
    const sp_value *pair[2];
    pair[s] = local;
    pair[!s] = p->a->partner[s][local->id];
    if (!p->node_of[s][local->id])
        sp_pair_leaf(p, pair[BEFORE], pair[AFTER], NO_STEP);
}

static void rename_value(product *p, side s, const sp_value *value) {
    p->node_of[s][value->id] = p->node_of[s][sp_pair_resolve(p->a, s, value)->id];
}

static node *pure_node(product *p, side s, const sp_value *value) {
    node *own = sp_pair_pure(p, s, value);
    const sp_value *other = s == BEFORE && p->a->replacement ? p->a->replacement[value->id] : NULL;
    node *taken = other ? p->node_of[AFTER][other->id] : NULL;
    if (taken)
        SP_PUSH(p->arena, p->replaced, (replacement){{own, taken}, p->position[s][value->id]});
    return taken ? taken : own;
}

// Gives nodes to the values between the side's last step and this op.
static void advance(builder *b, side s, const sp_value *op) {
    product *p = b->p;
    for (const sp_value *value = b->next[s]; value != op; value = value->next) {
        if (value->op == SP_OP_PHI && sp_pair_is_step(p->a, s, value))
            continue;
        p->position[s][value->id] = p->steps.count;
        if (p->a->same[s][value->id])
            rename_value(p, s, value);
        else if (is_fixed_local(value))
            add_fixed_local(p, s, value);
        else if (value->type->kind > SP_TYPE_MEMORY)
            p->node_of[s][value->id] = pure_node(p, s, value);
    }
    b->next[s] = op->next;
}

static bool may_stop(const sp_value *op) {
    uint32_t finishes = SP_FN_NOUNWIND | SP_FN_WILLRETURN;
    if (op->op == SP_OP_CALL)
        return (sp_call_effects(op)->flags & finishes) != finishes;
    return (op->flags & SP_VOLATILE) || op->op == SP_OP_NILCHECK || op->unmodelled ||
           sp_has_trait(op, SP_ENDS_BLOCK);
}

static void name_result(product *p, uint32_t index) {
    step *at = &p->steps.at[index];
    const sp_value *op = op_of(at);
    if (op->type->kind == SP_TYPE_VOID)
        return;
    if (at->op[BEFORE] && p->a->same[BEFORE][op->id]) {
        rename_value(p, BEFORE, op);
    } else if (op->op == SP_OP_NILCHECK || sp_is_pure(op)) {
        EACH_SIDE(s)
            if (at->op[s])
                p->node_of[s][at->op[s]->id] = op->op == SP_OP_NILCHECK
                                                   ? operand(p, s, at->op[s], 0)
                                                   : sp_pair_pure(p, s, at->op[s]);
    } else {
        at->result = sp_pair_leaf(p, at->op[BEFORE], at->op[AFTER], index);
    }
}

// `!tbaa.struct` describes a copy's bytes from its start, so it stays true when the end is cut off.
static bool only_ends_sooner(const product *p, const link *l) {
    static const char layout[] = "!tbaa.struct ";
    const sp_value *before = l->op[BEFORE], *after = l->op[AFTER];
    int64_t old_size, new_size;
    if (!before || (before->op != SP_OP_MEMCPY && before->op != SP_OP_MEMMOVE) ||
        !after->unmodelled || strncmp(after->unmodelled, layout, sizeof layout - 1) != 0 ||
        strchr(after->unmodelled + 1, '!') ||
        !sp_text_equal(before->unmodelled, after->unmodelled) || sp_is_ordered(after))
        return false;
    return sp_pair_refines(operand(p, BEFORE, before, 0), operand(p, AFTER, after, 0)) &&
           sp_pair_refines(operand(p, BEFORE, before, 1), operand(p, AFTER, after, 1)) &&
           sp_pair_constant(operand(p, BEFORE, before, 2), &old_size) &&
           sp_pair_constant(operand(p, AFTER, after, 2), &new_size) &&
           (uint64_t)new_size <= (uint64_t)old_size;
}

static bool add_step(builder *b, link *from, const sp_value *before, const sp_value *after) {
    product *p = b->p;
    uint32_t index = p->steps.count;
    SP_PUSH(p->arena, p->steps,
            (step){.op = {before, after}, .link = from, .block = b->rank, .segment = b->segment});
    const step *at = &p->steps.at[index];
    EACH_SIDE(s) {
        if (!at->op[s])
            continue;
        if (!is_shared(at) && !sp_pair_may_stand_alone(s, at->op[s]) &&
            !(s == AFTER && only_ends_sooner(p, from)))
            return sp_pair_fail(p, at->op[s], s == BEFORE ? "is gone or changed" : "is new");
        p->position[s][at->op[s]->id] = index;
    }
    p->has_unordered |= before && before->ordering == SP_UNORDERED;
    p->has_atomic |= op_of(at)->ordering != SP_NOT_ATOMIC;
    p->has_release |= op_of(at)->ordering >= SP_RELEASE;
    p->result->may_try_harder |= !before && after && after->op == SP_OP_LOAD;
    b->segment += may_stop(op_of(at));
    if (op_of(at)->op == SP_OP_SCOPE)
        SP_PUSH(p->arena, p->scope_steps, index);
    name_result(p, index);
    return sp_pair_list_accesses(p, index) || sp_pair_fail(p, op_of(at), "is not modelled");
}

static bool is_plain_write(const sp_value *op) {
    return sp_has_trait(op, SP_MAKES_MEMORY) && op->op != SP_OP_CALL &&
           sp_pair_may_stand_alone(BEFORE, op);
}

// An index or a length that is computed from something rewritten.
static bool may_prove_equal(const sp_value *op, uint32_t index, const node *before,
                            const node *after) {
    // Without poison, sp_pair_same_lanes compares stored integers cheaply.
    if (op->op == SP_OP_STORE && index == 1)
        return op->block->func->module->dialect == SP_DIALECT_GO &&
               before->op->type->kind == SP_TYPE_INT;
    if (!sp_pair_same_but_operands(before, after))
        return false;
    return before->op->type->kind != SP_TYPE_PTR ||
           ((before->stem == after->stem || sp_pair_same_but_operands(before->stem, after->stem)) &&
            before->base != after->base && before->offset == after->offset);
}

// Other ops stay shared where their operands differ, and owe a proof that this does not matter.
static bool can_share(const product *p, const sp_value *before, const sp_value *after) {
    if (sp_has_trait(before, SP_ENDS_BLOCK))
        return true;
    if (!sp_pair_same_op(before, after))
        return false;
    if (!is_plain_write(before) && !sp_is_pure(before))
        return true;
    for (uint32_t i = 0; i < before->arg_count; i++) {
        node *old = operand(p, BEFORE, before, i), *new = operand(p, AFTER, after, i);
        if (!sp_pair_refines(old, new) && !may_prove_equal(before, i, old, new))
            return false;
    }
    return (after->align <= 1 || after->align <= before->align) &&
           (after->source_align <= 1 || after->source_align <= before->source_align);
}

static bool add_link(builder *b, link *l) {
    // A value that replaces one of before's must come first.
    EACH_SIDE(turn) {
        side s = b->p->a->replacement ? !turn : turn;
        if (l->op[s] && l->op[s]->op != SP_OP_PHI)
            advance(b, s, l->op[s]);
    }
    const sp_value *before = l->op[BEFORE], *after = l->op[AFTER];
    if (before && after && !l->split && !b->p->a->same[BEFORE][before->id] &&
        can_share(b->p, before, after))
        return add_step(b, l, before, after);
    return (!before || add_step(b, l, before, NULL)) && (!after || add_step(b, l, NULL, after));
}

bool sp_pair_build(product *p) {
    alignment *a = p->a;
    for (p->table_mask = 63; p->table_mask < a->func[BEFORE]->value_limit;)
        p->table_mask = 2 * p->table_mask + 1;
    p->table = SP_NEW_ARRAY(p->arena, node *, p->table_mask + 1);
    p->block_visit = SP_NEW_ARRAY(p->arena, uint32_t, a->cfg.count);
    EACH_SIDE(s) {
        p->node_of[s] = SP_NEW_ARRAY(p->arena, node *, a->func[s]->value_limit);
        p->position[s] = SP_NEW_ARRAY(p->arena, uint32_t, a->func[s]->value_limit);
    }
    for (uint32_t i = 0; i < a->func[BEFORE]->params.count; i++)
        sp_pair_leaf(p, a->func[BEFORE]->params.at[i], a->func[AFTER]->params.at[i], NO_STEP);
    builder b = {.p = p};
    for (; b.rank < a->cfg.count; b.rank++) {
        block *current = &a->blocks[b.rank];
        EACH_SIDE(s)
            b.next[s] = current->of[s]->first;
        current->first = p->steps.count;
        for (uint32_t i = 0; i < current->links.count; i++)
            if (!add_link(&b, &current->links.at[i]))
                return false;
        current->end = p->steps.count;
    }
    return true;
}
