// Proves a pair that differs only in its retains and releases. Without them the two must be
// identical. Ops that can show a count to anyone cut each block into stretches. The solver follows
// one object, which is any, through both versions of a stretch, from any count and under any
// aliasing. Where before is defined, after must be, the object must be alive wherever it was for an
// access, and the count must end the same. By induction all counts agree between stretches, so
// loops need no bound. Retains and releases that plainly do nothing are dropped first.
#include "verify/derived/steps.h"
#include "verify/identity.h"

enum { LONGEST_CHAIN = 64, DEEPEST_COMPARISON = 6, USUAL_STEPS = 15, LONGEST_STRETCH = 1 << 12 };

static bool is_count(const sp_value *op) {
    return (op->op == SP_OP_REF_RETAIN || op->op == SP_OP_REF_RELEASE) && !op->unmodelled;
}

bool sp_derived_counts(const sp_func *func) {
    SP_EACH_OP(op, func)
        if (op->op >= SP_OP_REF_RETAIN && op->op <= SP_OP_REF_UNOWNED)
            return true;
    return false;
}

// With `whole`, the value that gives the pointer its object.
static sp_value *source_of(sp_value *pointer, bool whole) {
    for (int i = 0; i < LONGEST_CHAIN && !pointer->unmodelled; i++, pointer = pointer->args[0])
        if (pointer->op != SP_OP_COPY && !(whole && pointer->op == SP_OP_PTRADD))
            break;
    return pointer;
}

static bool is_uncounted(const sp_value *source) {
    return (source->op == SP_OP_LOCAL || source->op == SP_OP_GLOBAL) && !source->unmodelled;
}

static bool is_new_block(const sp_value *op) {
    sp_heap_role role = op->op == SP_OP_CALL ? sp_call_effects(op)->heap : SP_HEAP_NONE;
    return (role == SP_HEAP_ALLOC || role == SP_HEAP_ALLOC_ZEROED) && !op->unmodelled &&
           !op->block->func->null_is_valid;
}

// Before may lose what could be undefined, and after may not.
static bool may_vanish(const sp_value *call, bool is_before) {
    const uint32_t returns = SP_FN_NOUNWIND | SP_FN_WILLRETURN;
    if (!is_new_block(call) || call->next->op == SP_OP_CAUGHT ||
        (sp_call_effects(call)->flags & (returns | SP_FN_NORETURN)) != returns)
        return false;
    // One that gets a pool to work in is an ordinary callee.
    for (uint32_t i = 1; i < call->arg_count; i++)
        if (sp_type_has_pointer(call->args[i]->type))
            return false;
    bool is_defined = call->args[0]->op == SP_OP_GLOBAL &&
                      (sp_call_effects(call)->flags & SP_FN_NO_WRITE_OTHER) &&
                      (call->args[0]->global->flags & SP_GLOBAL_FUNCTION) &&
                      sp_attrs_imply(&(sp_attrs){.flags = SP_ATTR_NOALIAS | SP_ATTR_NOUNDEF},
                                     sp_result_attrs(call)) &&
                      !sp_call_effects(call)->align_arg;
    for (uint32_t i = 1; i < call->arg_count; i++)
        is_defined = is_defined && call->args[i]->op == SP_OP_CONST &&
                     sp_attrs_imply(&(sp_attrs){.flags = SP_ATTR_NOUNDEF}, sp_arg_attrs(call, i));
    return is_before || is_defined;
}

// Only a guess: before may keep any block, and does best to keep those that after must.
static bool is_kept_in(const sp_func *after, const sp_value *call) {
    SP_EACH_BLOCK(block, after)
        SP_EACH_VALUE(op, block)
            if (is_new_block(op) &&
                (op->name ? sp_text_equal(op->name, call->name) : op->id == call->id))
                return true;
    return false;
}

void sp_drop_idle_counts(sp_func *func, const sp_func *after) {
    SP_EACH_OP(op, func) {
        if (!is_count(op))
            continue;
        const sp_value *source = op->args[0] = source_of(op->args[0], false);
        if (is_uncounted(source) ||
            (source->op == SP_OP_CONST && !source->unmodelled && !sp_const_bits(source)))
            sp_unlink(op);
    }
    sp_derived_drop_unused(func);
    const uint32_t *uses = sp_derived_uses(func);
    bool *is_freed = SP_NEW_ARRAY(&func->arena, bool, func->value_limit);
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE_BACKWARDS(op, block) {
            const sp_value *freed =
                is_count(op) && op->op == SP_OP_REF_RELEASE ? op->args[0] : NULL;
            if (freed && freed->block == block && uses[freed->id] == 1 &&
                (may_vanish(freed, false) ||
                 (after && may_vanish(freed, true) && !is_kept_in(after, freed)))) {
                is_freed[freed->id] = true;
                sp_unlink(op);
            } else if (is_freed[op->id]) {
                sp_unlink(op);
            }
        }
    }
}

typedef struct target {
    const sp_value *source; // before's
    sp_term hit;            // it points into the object that is followed
    int surplus;            // what before has added to its count, less what after has
} target;

typedef struct prover {
    sp_solver *solver;
    sp_query query;
    sp_arena arena;
    sp_map like_types;
    sp_value **twin; // by after's value id: before's; for a retain or a release, its pointer
    // Of one stretch:
    sp_terms terms;
    SP_VEC(target) targets;
    sp_term given, owed, count[2];
} prover;

static bool are_apart(const sp_value *a, const sp_value *b) {
    return is_new_block(a) && (is_new_block(b) || b->op == SP_OP_PARAM);
}

static target *target_of(prover *p, sp_value *pointer) {
    sp_terms *t = &p->terms;
    const sp_value *source = source_of(pointer, true);
    for (uint32_t i = 0; i < p->targets.count; i++)
        if (p->targets.at[i].source == source)
            return &p->targets.at[i];
    sp_term hit = is_uncounted(source) ? sp_t_bool(t, false) : sp_t_var(t, "hit", SP_BOOL);
    for (uint32_t i = 0; i < p->targets.count; i++) {
        target other = p->targets.at[i];
        if (are_apart(source, other.source) || are_apart(other.source, source))
            p->given = sp_t_and(t, p->given, sp_t_not(t, sp_t_and(t, hit, other.hit)));
    }
    SP_PUSH(&p->arena, p->targets, (target){source, hit, 0});
    return &p->targets.at[p->targets.count - 1];
}

static sp_value *pointer_of(const prover *p, int side, const sp_value *op) {
    return side ? p->twin[op->id] : op->args[0];
}

// Returns the next op that is not a retain or a release.
static const sp_value *run_counts(prover *p, int side, const sp_value *op) {
    sp_terms *t = &p->terms;
    for (; is_count(op); op = op->next) {
        target *counted = target_of(p, pointer_of(p, side, op));
        counted->surplus += (op->op == SP_OP_REF_RETAIN) == !side ? 1 : -1;
        sp_term hit = counted->hit, now = p->count[side];
        sp_term *defined = side ? &p->owed : &p->given;
        *defined = sp_t_and(t, *defined, sp_t_implies(t, hit, sp_t_nonzero(t, now)));
        p->count[side] =
            sp_t_ite(t, hit, sp_t_offset(t, now, op->op == SP_OP_REF_RETAIN ? 1 : -1), now);
    }
    return op;
}

// How many of its first operands must be alive, or -1 where it may show counts to anyone.
static int needs(const sp_value *op) {
    const sp_attrs *result = sp_result_attrs(op);
    if (op->unmodelled || op->ordering || (op->flags & SP_VOLATILE) || result->unmodelled ||
        result->dereferenceable || result->dereferenceable_or_null)
        return -1;
    switch (op->op) {
    case SP_OP_MEMCPY:
    case SP_OP_MEMMOVE:
        return 2;
    case SP_OP_LOAD:
    case SP_OP_STORE:
    case SP_OP_MASKED_LOAD:
    case SP_OP_MASKED_STORE:
    case SP_OP_FILL:
    case SP_OP_KEEPALIVE:
        return 1;
    case SP_OP_LIFE_START:
    case SP_OP_LIFE_END:
    case SP_OP_VARDEF:
    case SP_OP_SCOPE:
        return 0;
    default:
        return op->op == SP_OP_LOCAL || sp_has_trait(op, SP_TAKES_MEMORY | SP_ENDS_BLOCK) ? -1 : 0;
    }
}

static bool ends_stretch(const sp_value *op) {
    return !is_count(op) && needs(op) < 0;
}

// A pointer that only retains and releases use has no twin, and is compared by how it is computed.
static bool is_same(prover *p, const sp_value *old, const sp_value *new, int depth) {
    if (p->twin[new->id] || depth == DEEPEST_COMPARISON)
        return p->twin[new->id] == old;
    bool same = !sp_has_trait(new, SP_UNIQUE) &&
                sp_identical_but_operands(&p->arena, &p->like_types, old, new);
    for (uint32_t i = 0; same && i < new->arg_count; i++)
        same = is_same(p, old->args[i], new->args[i], depth + 1);
    return same;
}

// Before's own op shows that a pointer is neither poison nor outside its object.
static bool is_vouched_for(prover *p, const sp_value *before, const sp_value *op) {
    while (!ends_stretch(before) &&
           !(is_count(before) && is_same(p, before->args[0], op->args[0], 0)))
        before = before->next;
    p->twin[op->id] = is_count(before) ? before->args[0] : NULL;
    return is_count(before);
}

// Counts above the number of steps all behave alike, so a few bits are enough.
static void begin_question(prover *p, uint32_t steps) {
    sp_terms *t = &p->terms;
    uint32_t width = 34 - (uint32_t)__builtin_clz(steps | USUAL_STEPS);
    p->targets.count = 0;
    p->count[0] = p->count[1] = sp_t_var(t, "count", width);
    p->given = sp_t_ule(t, p->count[0], sp_t_const(t, width, (sp_u128)1 << (width - 1)));
    p->owed = sp_t_bool(t, true);
}

static bool answer_holds(prover *p) {
    sp_terms *t = &p->terms;
    sp_term holds = sp_t_and(t, p->owed, sp_t_eq(t, p->count[0], p->count[1]));
    p->query.formula = sp_t_and(t, p->given, sp_t_not(t, holds));
    p->query.small = true;
    sp_answer answer = sp_solve(p->solver, &p->query);
    p->query.small = false;
    return (answer == SP_NO_ANSWER ? sp_solve(p->solver, &p->query) : answer) == SP_UNSAT;
}

static bool is_balanced(const prover *p) {
    for (uint32_t i = 0; i < p->targets.count; i++)
        if (p->targets.at[i].surplus)
            return false;
    return p->targets.count;
}

// Any pointer that is not known apart from the others may be one into the object.
static void owe_life(prover *p, sp_value *pointer, sp_term *last) {
    sp_terms *t = &p->terms;
    const sp_value *source = source_of(pointer, true);
    bool may_be_apart = is_new_block(source);
    for (uint32_t i = 0; i < p->targets.count; i++)
        may_be_apart |= are_apart(p->targets.at[i].source, source);
    sp_term hit = may_be_apart ? target_of(p, pointer)->hit : sp_t_bool(t, !is_uncounted(source));
    sp_term too_soon = SP_T_ALL(t, hit, sp_t_nonzero(t, p->count[0]), sp_t_is_zero(t, p->count[1]));
    if (too_soon != *last && !sp_t_is_false(too_soon))
        p->owed = sp_t_and(t, p->owed, sp_t_not(t, *last = too_soon));
}

// In pieces, there is a question for each part that leaves both sides level. Those repeat, and so
// come from the cache, but each knows nothing of what the others show.
static bool stretch_holds(prover *p, const sp_value *const start[2], uint32_t steps,
                          bool in_pieces) {
    for (const sp_value *op = start[1]; !ends_stretch(op); op = op->next)
        if (is_count(op) && !is_vouched_for(p, start[0], op))
            return false;
    sp_term last = NULL;
    begin_question(p, steps);
    for (const sp_value *old = start[0], *new = start[1];; old = old->next, new = new->next) {
        old = run_counts(p, 0, old);
        new = run_counts(p, 1, new);
        if (ends_stretch(old))
            return !p->targets.count || answer_holds(p);
        if (in_pieces && is_balanced(p)) {
            if (!answer_holds(p))
                return false;
            begin_question(p, steps);
        }
        for (int i = 0; i < needs(old) && p->count[0] != p->count[1]; i++)
            owe_life(p, old->args[i], &last);
    }
}

// Moves both to the op that ends their stretch. Returns its retains and releases, or 0 if they are
// the same on both sides.
static uint32_t skip_stretch(prover *p, const sp_value *at[2]) {
    uint32_t steps = 0;
    bool same = true;
    while (!ends_stretch(at[0]) || !ends_stretch(at[1])) {
        bool counts[] = {is_count(at[0]), is_count(at[1])};
        steps += (uint32_t)counts[0] + counts[1];
        same = same && at[0]->op == at[1]->op &&
               (!counts[0] || is_same(p, at[0]->args[0], at[1]->args[0], 0));
        for (int side = 0; side < 2; side++)
            at[side] = counts[side] || !counts[!side] ? at[side]->next : at[side];
    }
    return same ? 0 : steps;
}

static bool block_holds(prover *p, const sp_block *before, const sp_block *after) {
    for (const sp_value *at[] = {before->first, after->first}; at[0];) {
        const sp_value *start[] = {at[0], at[1]};
        uint32_t steps = skip_stretch(p, at);
        bool holds = !steps || (steps < LONGEST_STRETCH && (stretch_holds(p, start, steps, true) ||
                                                            stretch_holds(p, start, steps, false)));
        sp_terms_free(&p->terms);
        p->terms = (sp_terms){0};
        if (!holds)
            return false;
        at[0] = at[0]->next;
        at[1] = at[1]->next;
    }
    return true;
}

static sp_func *without_counts(const sp_func *func) {
    sp_func *bare = sp_func_clone(func);
    SP_EACH_OP(op, bare)
        if (is_count(op))
            sp_unlink(op);
    sp_derived_drop_unused(bare);
    sp_thread_memory(bare);
    return bare;
}

// The retains and releases among the ops of `bare`, so that the two sides line up op for op.
static sp_func *lined_up(const sp_func *func, sp_func *bare) {
    sp_func *lined = sp_func_clone(func);
    bool *stays = SP_NEW_ARRAY(&bare->arena, bool, bare->value_limit);
    SP_EACH_OP(op, bare)
        stays[op->id] = op->type->kind != SP_TYPE_MEMORY;
    SP_EACH_OP(op, lined)
        if (!stays[op->id] && !is_count(op))
            sp_unlink(op);
    return lined;
}

static const sp_value *past_counts(const sp_value *op) {
    while (op && is_count(op))
        op = op->next;
    return op;
}

static void find_twins(prover *p, const sp_func *before, const sp_func *after) {
    p->twin = SP_NEW_ARRAY(&p->arena, sp_value *, after->value_limit);
    for (uint32_t i = 0; i < after->params.count; i++)
        p->twin[after->params.at[i]->id] = before->params.at[i];
    for (uint32_t i = 0; i < after->blocks.count; i++) {
        const sp_value *old = before->blocks.at[i]->first, *new = after->blocks.at[i]->first;
        for (; (old = past_counts(old)) && (new = past_counts(new));
             old = old->next, new = new->next)
            p->twin[new->id] = (sp_value *)old;
    }
}

bool sp_counts_agree(sp_solver *solver, const sp_query *settings, const sp_func *before,
                     const sp_func *after) {
    sp_func *bare[] = {without_counts(before), without_counts(after)};
    bool holds = sp_identical(bare[0], bare[1]);
    sp_func *old = holds ? lined_up(before, bare[0]) : NULL;
    sp_func *new = holds ? lined_up(after, bare[1]) : NULL;
    sp_func_free(bare[0]);
    sp_func_free(bare[1]);
    if (!holds)
        return false;
    prover p = {.solver = solver, .query = *settings};
    find_twins(&p, old, new);
    for (uint32_t i = 0; holds && i < old->blocks.count; i++)
        holds = block_holds(&p, old->blocks.at[i], new->blocks.at[i]);
    sp_func_free(old);
    sp_func_free(new);
    sp_arena_free(&p.arena);
    return holds;
}
