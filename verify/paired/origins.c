// The objects that a pointer can be in. A root is where a pointer comes from: an object of the
// function's own, a global, a parameter, or something foreign such as a load.
#include "verify/paired/product.h"

static bool returns_new_object(const sp_value *op) {
    if (op->op != SP_OP_CALL || op->type->kind != SP_TYPE_PTR)
        return false;
    for (uint32_t i = 1; i < op->arg_count; i++)
        if (sp_arg_attrs(op, i)->flags & SP_ATTR_RETURNED)
            return false;
    sp_heap_role role = sp_call_effects(op)->heap;
    return role == SP_HEAP_ALLOC || role == SP_HEAP_ALLOC_ZEROED ||
           (sp_result_attrs(op)->flags & SP_ATTR_NOALIAS);
}

root_kind sp_pair_root_kind(const node *root) {
    const sp_value *op = root->op;
    if (op->type->kind != SP_TYPE_PTR)
        return ROOT_FOREIGN;
    if (op->op == SP_OP_PARAM)
        return sp_result_attrs(op)->flags & (SP_ATTR_NOALIAS | SP_ATTR_BYVAL) ? ROOT_OWN
                                                                              : ROOT_PARAM;
    if (op->op == SP_OP_GLOBAL)
        return op->global->flags & SP_GLOBAL_UNCERTAIN ? ROOT_PARAM : ROOT_GLOBAL;
    return op->op == SP_OP_LOCAL || returns_new_object(op) ? ROOT_OWN : ROOT_FOREIGN;
}

int64_t sp_pair_root_size(const node *root) {
    const sp_value *op = root->op;
    bool exact = op->op == SP_OP_LOCAL ||
                 (op->op == SP_OP_PARAM && (sp_result_attrs(op)->flags & SP_ATTR_BYVAL)) ||
                 (op->op == SP_OP_GLOBAL &&
                  !(op->global->flags & (SP_GLOBAL_EXTERNAL | SP_GLOBAL_UNCERTAIN)));
    int64_t size = exact ? sp_pair_extent(root, root->of[AFTER] ? AFTER : BEFORE) : 0;
    return size ? size : -1;
}

bool sp_pair_is_immutable(const node *root) {
    if (root->op->op == SP_OP_GLOBAL)
        return root->op->global->flags & SP_GLOBAL_CONSTANT;
    uint32_t flags = root->op->op == SP_OP_PARAM ? sp_result_attrs(root->op)->flags : 0;
    return (flags & SP_ATTR_NOALIAS) && (flags & SP_ATTR_NO_WRITE) && !(flags & SP_ATTR_BYVAL);
}

// No access through it, or at any offset from it, is defined.
static bool reaches_nothing(const product *p, const sp_value *op) {
    if (op->unmodelled || op->type->kind != SP_TYPE_PTR)
        return false;
    if (op->op == SP_OP_CONST)
        return !sp_const_bits(op) && !may_access_null(p, op->type);
    return op->op == SP_OP_POISON;
}

typedef struct search {
    product *p;
    node_list pending;
} search;

static void reach(search *s, node *pointer) {
    if (pointer->stem->visit != s->p->visit)
        SP_PUSH(s->p->arena, s->pending, pointer->stem);
    pointer->stem->visit = s->p->visit;
}

// Follows a stem to the pointers that it may be. True if it is a root as well.
static bool expand(search *s, const node *stem) {
    const product *p = s->p;
    side in = stem->of[AFTER] ? AFTER : BEFORE;
    const sp_value *op = stem->op;
    if (op->type->kind != SP_TYPE_PTR || (op->unmodelled && op->op != SP_OP_CALL))
        return true;
    if (op->op == SP_OP_SELECT) {
        reach(s, stem->args[1]);
        reach(s, stem->args[2]);
        return false;
    }
    if (op->op == SP_OP_PHI) {
        const block *b = block_of(p, stem->step);
        for (uint32_t i = 0; i < b->preds.count; i++)
            reach(s, operand(p, in, stem->of[in], b->preds.at[i].operand[in]));
        return false;
    }
    // What the callee can keep has escaped, and the result may be that in any case.
    if (op->op == SP_OP_CALL && !returns_new_object(op))
        EACH_SIDE(of)
            EACH_ACCESS(passed, &p->steps.at[stem->step], of)
                if (sp_pair_kept_by(passed->op, passed->operand) != (READS | WRITES) &&
                    !(sp_pair_capture_flags(passed->op, passed->operand) &
                      SP_ATTR_RETURNS_NO_ACCESS))
                    reach(s, passed->span.base);
    return !reaches_nothing(p, op);
}

const node_list *sp_pair_roots(product *p, node *pointer) {
    node *stem = pointer->stem;
    if (stem->roots.count)
        return &stem->roots;
    search s = {.p = p};
    p->visit++;
    for (reach(&s, stem); s.pending.count;) {
        node *next = s.pending.at[--s.pending.count];
        if (expand(&s, next))
            SP_PUSH(p->arena, stem->roots, next);
    }
    return &stem->roots;
}

static bool can_name(product *p, const node *foreign, node *own) {
    if (foreign->step == NO_STEP)
        return sp_pair_escapes(p, own);
    return sp_pair_escaped(p, own, &p->steps.at[foreign->step], foreign->step + 1, READS);
}

bool sp_pair_roots_may_meet(product *p, node *x, node *y) {
    root_kind kinds[] = {sp_pair_root_kind(x), sp_pair_root_kind(y)};
    if (x == y)
        return true;
    if (kinds[0] == ROOT_OWN)
        return kinds[1] == ROOT_FOREIGN && can_name(p, y, x);
    if (kinds[1] == ROOT_OWN)
        return kinds[0] == ROOT_FOREIGN && can_name(p, x, y);
    return kinds[0] != ROOT_GLOBAL || kinds[1] != ROOT_GLOBAL;
}
