// The values of both functions, hash-consed, and each pointer as a base and a constant offset.
#include <string.h>

#include "core/ir/compare.h"
#include "verify/paired/product.h"

enum { DEEPEST_COMPARISON = 40, DEEPEST_INDEX = 6 };

static uint64_t hash_of(const sp_value *op, node *const *args) {
    uint64_t hash = sp_hash_mix(op->op | (uint64_t)op->type->bits << 16, op->aux);
    if (op->op == SP_OP_GLOBAL)
        return sp_hash_bytes(op->global->name, strlen(op->global->name));
    if (op->op == SP_OP_CONST)
        return sp_hash_mix(hash, (uint64_t)sp_const_bits(op));
    for (uint32_t i = 0; i < op->arg_count; i++)
        hash = sp_hash_mix(hash, args[i]->id);
    return hash;
}

static node *new_node(product *p, const sp_value *op) {
    node *n = SP_NEW(p->arena, node);
    *n = (node){.op = op, .id = ++p->node_count, .step = NO_STEP, .base = n, .stem = n};
    return n;
}

// `args` is kept.
static node *intern(product *p, const sp_value *op, node **args, bool *is_new) {
    node **bucket = &p->table[hash_of(op, args) & p->table_mask];
    *is_new = false;
    for (node *n = *bucket; n; n = n->chain)
        if (n->op->flags == op->flags && sp_same_operation(n->op, op) &&
            !memcmp((void *)n->args, (void *)args, op->arg_count * sizeof(node *)))
            return n;
    node *n = new_node(p, op);
    n->args = args;
    for (uint32_t i = 0; i < op->arg_count; i++)
        n->depth = args[i]->depth > n->depth ? args[i]->depth : n->depth;
    n->chain = *bucket;
    *is_new = true;
    return *bucket = n;
}

// The op of `like` on other operands, with no promises.
static node *derived(product *p, const node *like, node *first, node *second) {
    sp_value *op = sp_memdup(p->arena, like->op, sizeof *op);
    op->flags = 0;
    bool is_new;
    node *n =
        intern(p, op, sp_memdup(p->arena, (node *[]){first, second}, 2 * sizeof(node *)), &is_new);
    if (op->op == SP_OP_PTRADD)
        n->stem = first->stem;
    return n;
}

bool sp_pair_constant(const node *n, int64_t *value) {
    if (n->op->op != SP_OP_CONST || n->op->unmodelled || n->op->type->kind != SP_TYPE_INT ||
        n->op->type->bits > 64)
        return false;
    *value = (int64_t)sp_sign_extend(sp_const_bits(n->op), n->op->type->bits);
    return true;
}

// An integer that is not poison, as `rest + constant`.
typedef struct sum {
    node *rest; // NULL for zero
    uint64_t constant;
} sum;

static bool adds_constant(const node *n, uint32_t flags, int64_t *constant) {
    bool adds = (n->op->op == SP_OP_ADD && (n->op->flags & flags) == flags) ||
                (n->op->op == SP_OP_OR && (n->op->flags & SP_DISJOINT));
    return adds && !n->op->unmodelled && sp_pair_constant(n->args[1], constant);
}

static sum split_sum(product *p, node *n, uint32_t depth) {
    int64_t constant;
    if (sp_pair_constant(n, &constant))
        return (sum){NULL, (uint64_t)constant};
    sp_op op = n->op->op;
    if (!n->args || n->op->unmodelled || depth > DEEPEST_INDEX)
        return (sum){n, 0};
    if (adds_constant(n, 0, &constant)) {
        sum inner = split_sum(p, n->args[0], depth + 1);
        return (sum){inner.rest, inner.constant + (uint64_t)constant};
    }
    if ((op == SP_OP_MUL || op == SP_OP_SHL) && sp_pair_constant(n->args[1], &constant) &&
        (op == SP_OP_MUL || (uint64_t)constant < n->op->type->bits)) {
        sum inner = split_sum(p, n->args[0], depth + 1);
        uint64_t factor = op == SP_OP_MUL ? (uint64_t)constant : (uint64_t)1 << constant;
        return (sum){inner.rest ? derived(p, n, inner.rest, n->args[1]) : NULL,
                     inner.constant * factor};
    }
    if ((op == SP_OP_SEXT || op == SP_OP_ZEXT) &&
        adds_constant(n->args[0], op == SP_OP_SEXT ? SP_NSW : SP_NUW, &constant) &&
        (op == SP_OP_SEXT || constant >= 0))
        return (sum){derived(p, n, n->args[0]->args[0], NULL), (uint64_t)constant};
    return (sum){op == SP_OP_ZEXT && n->op->flags ? derived(p, n, n->args[0], NULL) : n, 0};
}

static void place(product *p, node *n) {
    node *from = n->args[0];
    n->stem = from->stem;
    if (n->op->type->bits > 64)
        return;
    sum index = split_sum(p, n->args[1], 0);
    n->base = index.rest ? derived(p, n, from->base, index.rest) : from->base;
    n->offset = wrapped(n, (uint64_t)from->offset + index.constant);
}

static bool goes_second(const node *x, const node *y) {
    bool constant[] = {x->op->op == SP_OP_CONST, y->op->op == SP_OP_CONST};
    return constant[0] == constant[1] ? x->id > y->id : constant[0];
}

node *sp_pair_pure(product *p, side s, const sp_value *op) {
    node **args = SP_NEW_ARRAY(p->arena, node *, op->arg_count + 1);
    for (uint32_t i = 0; i < op->arg_count; i++)
        args[i] = operand(p, s, op, i);
    if (sp_has_trait(op, SP_COMMUTES) && !op->unmodelled && goes_second(args[0], args[1])) {
        node *second = args[0];
        args[0] = args[1];
        args[1] = second;
    }
    bool is_new;
    node *n = intern(p, op, args, &is_new);
    if (op->op == SP_OP_GLOBAL)
        n->of[s] = op;
    if (is_new && op->op == SP_OP_PTRADD && op->type->kind == SP_TYPE_PTR && !op->unmodelled)
        place(p, n);
    return n;
}

node *sp_pair_leaf(product *p, const sp_value *before, const sp_value *after, uint32_t step_index) {
    node *n = new_node(p, before ? before : after);
    n->of[BEFORE] = before;
    n->of[AFTER] = after;
    n->step = step_index;
    n->depth = step_index == NO_STEP ? 0 : p->steps.at[step_index].block + 1;
    EACH_SIDE(s)
        if (n->of[s])
            p->node_of[s][n->of[s]->id] = n;
    if ((before || after) && is_on_stack(n))
        SP_PUSH(p->arena, p->locals, n);
    return n;
}

bool sp_pair_same_but_operands(const node *before, const node *after) {
    uint32_t changed = before->op->flags ^ after->op->flags;
    return before->args && after->args && before->op->arg_count &&
           !(changed & (after->op->flags | ~(uint32_t)SP_PROMISE_FLAGS)) &&
           sp_same_operation(before->op, after->op);
}

static bool refines(node *before, const node *after, uint32_t depth) {
    if (before == after || before->refined_by == after)
        return true;
    if (before->not_refined_by == after || depth > DEEPEST_COMPARISON)
        return false;
    bool holds = sp_pair_same_but_operands(before, after);
    for (uint32_t i = 0; holds && i < before->op->arg_count; i++)
        holds = refines(before->args[i], after->args[i], depth + 1);
    *(holds ? &before->refined_by : &before->not_refined_by) = after;
    return holds;
}

bool sp_pair_refines(node *before, const node *after) {
    return refines(before, after, 0);
}
