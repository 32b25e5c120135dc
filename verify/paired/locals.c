// Pairs the fixed locals. Before may place its local where after's lies, so a pair is one object as
// long as after's is as large, and at least as aligned. A use that shows the address outweighs all
// others, since it can agree in no other way.
#include <stdlib.h>

#include "verify/paired/alignment.h"

enum { DEEPEST_USE = 6, SHOWS_ADDRESS = 1000 };

typedef struct vote {
    const sp_value *local[2];
    uint64_t weight;
} vote;

typedef struct ballot {
    alignment *a;
    sp_map by_ids;
    SP_VEC(vote *) votes;
} ballot;

static bool fits(const sp_value *before, const sp_value *after) {
    return before->aux == after->aux && (before->align <= 1 || before->align <= after->align) &&
           sp_type_equal(before->type, after->type);
}

static void pair(alignment *a, const sp_value *before, const sp_value *after) {
    a->partner[BEFORE][before->id] = after;
    a->partner[AFTER][after->id] = before;
}

static const sp_value *next_local(const sp_value *value) {
    while (value && !is_fixed_local(value))
        value = value->next;
    return value;
}

static bool pair_in_order(alignment *a, bool for_real) {
    const sp_value *before = next_local(a->blocks[0].of[BEFORE]->first);
    const sp_value *after = next_local(a->blocks[0].of[AFTER]->first);
    for (; before && after; before = next_local(before->next), after = next_local(after->next)) {
        if (!fits(before, after))
            return false;
        if (for_real)
            pair(a, before, after);
    }
    return !before && !after;
}

bool sp_pair_evident_locals(alignment *a) {
    return pair_in_order(a, false) && pair_in_order(a, true);
}

static void cast(ballot *b, const sp_value *before, const sp_value *after, uint64_t weight) {
    uint32_t ids[] = {before->id, after->id};
    void **slot = sp_map_slot(b->a->arena, &b->by_ids, ids, sizeof ids);
    if (!*slot) {
        bool named_alike = before->name && sp_text_equal(before->name, after->name);
        *slot = sp_memdup(b->a->arena, &(vote){{before, after}, named_alike}, sizeof(vote));
        SP_PUSH(b->a->arena, b->votes, *slot);
    }
    ((vote *)*slot)->weight += weight;
}

static void compare_operands(ballot *b, const sp_value *before, const sp_value *after,
                             uint64_t weight, uint32_t depth) {
    before = sp_pair_resolve(b->a, BEFORE, before);
    after = sp_pair_resolve(b->a, AFTER, after);
    if (before->op != after->op || before->arg_count != after->arg_count || depth > DEEPEST_USE)
        return;
    if (is_fixed_local(before) && is_fixed_local(after) && fits(before, after))
        cast(b, before, after, weight);
    for (uint32_t i = 0; i < before->arg_count && !sp_pair_is_step(b->a, BEFORE, before); i++)
        compare_operands(b, before->args[i], after->args[i],
                         before->op == SP_OP_PTRADD ? weight : SHOWS_ADDRESS, depth + 1);
}

static bool shows_address(const sp_value *op, uint32_t operand) {
    if (op->op == SP_OP_CALL)
        return !(sp_arg_attrs(op, operand)->flags & (SP_ATTR_KEEPS_NO_ADDRESS | SP_ATTR_BYVAL));
    return op->op == SP_OP_PHI || sp_has_trait(op, SP_ENDS_BLOCK) ||
           (op->op == SP_OP_STORE && operand == 1);
}

static const sp_value *local_under(const alignment *a, side s, const sp_value *pointer) {
    pointer = sp_pair_resolve(a, s, pointer);
    while (pointer->op == SP_OP_PTRADD)
        pointer = sp_pair_resolve(a, s, pointer->args[0]);
    return is_fixed_local(pointer) ? pointer : NULL;
}

static bool shows_another_local(const alignment *a, const sp_value *const op[2]) {
    if (!op[BEFORE] || !op[AFTER] || op[BEFORE]->op != SP_OP_CALL)
        return false;
    for (uint32_t i = 1; i < op[BEFORE]->arg_count && i < op[AFTER]->arg_count; i++) {
        const sp_value *before = local_under(a, BEFORE, op[BEFORE]->args[i]);
        const sp_value *after = local_under(a, AFTER, op[AFTER]->args[i]);
        if (before && after && a->partner[BEFORE][before->id] != after &&
            shows_address(op[BEFORE], i))
            return true;
    }
    return false;
}

bool sp_pair_part_swapped_locals(alignment *a) {
    bool swapped = false;
    for (uint32_t rank = 0; rank < a->cfg.count; rank++)
        for (uint32_t i = 0; i < a->blocks[rank].links.count && !swapped; i++)
            swapped = shows_another_local(a, a->blocks[rank].links.at[i].op);
    EACH_SIDE(s)
        for (uint32_t id = 0; swapped && id < a->func[s]->value_limit; id++)
            a->partner[s][id] = NULL;
    return swapped;
}

static int heavier_first(const void *x, const void *y) {
    const vote *first = *(const vote *const *)x, *second = *(const vote *const *)y;
    if (first->weight != second->weight)
        return first->weight > second->weight ? -1 : 1;
    side s = first->local[BEFORE] == second->local[BEFORE] ? AFTER : BEFORE;
    return (first->local[s]->id > second->local[s]->id) -
           (first->local[s]->id < second->local[s]->id);
}

void sp_pair_locals_by_use(alignment *a) {
    ballot b = {.a = a};
    for (uint32_t rank = 0; rank < a->cfg.count; rank++) {
        for (uint32_t i = 0; i < a->blocks[rank].links.count; i++) {
            const sp_value *const *op = a->blocks[rank].links.at[i].op;
            if (!op[BEFORE] || !op[AFTER] || op[BEFORE]->arg_count != op[AFTER]->arg_count)
                continue;
            for (uint32_t k = 0; k < op[BEFORE]->arg_count; k++)
                compare_operands(&b, op[BEFORE]->args[k], op[AFTER]->args[k],
                                 shows_address(op[BEFORE], k) ? SHOWS_ADDRESS : 2, 0);
        }
    }
    if (b.votes.count)
        qsort((void *)b.votes.at, b.votes.count, sizeof(vote *), heavier_first);
    for (uint32_t i = 0; i < b.votes.count; i++) {
        const sp_value *const *local = b.votes.at[i]->local;
        if (!a->partner[BEFORE][local[BEFORE]->id] && !a->partner[AFTER][local[AFTER]->id])
            pair(a, local[BEFORE], local[AFTER]);
    }
}
