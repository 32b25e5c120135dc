// Runs a function on all paths at once. The strongly connected parts of the graph are taken in
// order. Within one, an edge that goes backwards leads to the next pass, and those that are left
// after the last pass are cut. A value is that of its latest definition that was reached.
#include "core/ir/cfg.h"
#include "verify/exact/encoder.h"

// Passes that follow from constants alone do not count against the bound.
enum { MOST_PASSES = 300 };

// One execution of a block.
typedef struct visit {
    const struct visit *dominator;
    uint32_t depth;
} visit;

typedef struct definition {
    const struct definition *older;
    const visit *at;
    sp_term reach;
    sp_sym_value value;
} definition;

typedef struct arrival {
    const visit *from;
    sp_x_state state;
    sp_sym_value *phis;
} arrival;

typedef SP_VEC(arrival) arrivals;

typedef struct walker {
    sp_x_side *side;
    sp_encoder *x;
    sp_arena *arena;
    sp_cfg cfg;
    arrivals *pending;              // by rank
    const definition **definitions; // by value id
    const visit *here;
} walker;

static bool dominates(const visit *a, const visit *b) {
    while (b->depth > a->depth)
        b = b->dominator;
    return a == b;
}

static const visit *common_dominator(const visit *a, const visit *b) {
    while (a != b) {
        if (a->depth >= b->depth)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

static sp_sym_value latest(walker *w, const sp_type *type, const definition *d) {
    if (!d->older || dominates(d->at, w->here))
        return d->value;
    return sp_x_choose_value(&w->side->symbolic, type, d->reach, d->value,
                             latest(w, type, d->older));
}

static sp_sym_value value_of(walker *w, const sp_value *value) {
    if (value->op == SP_OP_PARAM)
        return w->side->params[value->aux];
    if (!value->type->lane_count)
        return NULL;
    return latest(w, value->type, w->definitions[value->id]);
}

static void define(walker *w, const sp_value *op, sp_term reach, sp_sym_value value) {
    definition d = {w->definitions[op->id], w->here, reach, value};
    w->definitions[op->id] = sp_memdup(w->arena, &d, sizeof d);
}

static void go(walker *w, const sp_block *block, uint32_t succ, sp_x_state state, sp_term when) {
    const sp_block *to = block->succs.at[succ];
    state.reach = sp_t_and(w->x->t, state.reach, when);
    if (sp_t_is_false(state.reach))
        return;
    SP_VEC(sp_sym_value) phis = {0};
    uint32_t edge = sp_edge_index(block, succ);
    for (const sp_value *phi = to->first; phi->op == SP_OP_PHI; phi = phi->next)
        SP_PUSH(w->arena, phis, value_of(w, phi->args[edge]));
    SP_PUSH(w->arena, w->pending[w->cfg.rank[to->id]], (arrival){w->here, state, phis.at});
}

// What tells two guards apart: the last condition of the first, where they differ only in that.
static sp_term deciding(sp_term guard, sp_term other) {
    if (guard->kind != SP_T_AND || other->kind != SP_T_AND)
        return guard;
    for (int i = 0; i < 2; i++)
        if (guard->args[i] == other->args[0] || guard->args[i] == other->args[1])
            return guard->args[!i];
    return guard;
}

static void merge(walker *w, const sp_block *block, arrival *into, const arrival *other) {
    sp_terms *t = w->x->t;
    const sp_x_state *a = &other->state, *b = &into->state;
    sp_term when = deciding(a->reach, b->reach);
    uint32_t index = 0;
    for (const sp_value *phi = block->first; phi->op == SP_OP_PHI; phi = phi->next, index++)
        into->phis[index] = sp_x_choose_value(&w->side->symbolic, phi->type, when,
                                              other->phis[index], into->phis[index]);
    into->from = common_dominator(into->from, other->from);
    into->state = (sp_x_state){.reach = sp_t_or(t, a->reach, b->reach),
                               .memory = sp_x_join_memory(w->x, when, a->memory, b->memory),
                               .events = sp_t_ite(t, when, a->events, b->events),
                               .fewest = a->fewest < b->fewest ? a->fewest : b->fewest,
                               .most = a->most > b->most ? a->most : b->most,
                               .hidden = sp_t_ite(t, when, a->hidden, b->hidden),
                               .thrown = sp_t_ite(t, when, a->thrown, b->thrown)};
}

static void run_switch(walker *w, const sp_block *block, const sp_sym_value *args) {
    sp_terms *t = w->x->t;
    sp_term unmatched = sp_x_true(w->x);
    for (uint32_t i = 1; i < block->last->arg_count; i++) {
        sp_term matches = sp_t_eq(t, args[0]->bits, args[i]->bits);
        bool repeated = false;
        for (uint32_t j = 1; j < i; j++)
            repeated |= args[j]->bits == args[i]->bits;
        if (!repeated)
            go(w, block, i, w->side->now, matches);
        unmatched = sp_x_unless(w->x, unmatched, matches);
    }
    go(w, block, 0, w->side->now, unmatched);
}

static void run_return(sp_x_side *side, sp_sym_value *args) {
    const sp_value *op = side->op;
    if (op->arg_count)
        args[0] = sp_x_promised(side, op->args[0]->type, args[0], &side->func->result_attrs);
    sp_x_leave(side, SP_X_RETURN, sp_x_true(side->x), args);
}

static void run_terminator(walker *w, const sp_block *block, sp_sym_value *args,
                           sp_x_state unwound) {
    sp_x_side *side = w->side;
    sp_term always = sp_x_true(w->x);
    sp_op op = block->last->op;
    if (op == SP_OP_BRANCH || op == SP_OP_SWITCH)
        sp_x_undefined(side, sp_x_ill_defined(&side->symbolic, *args[0]));
    if (op == SP_OP_BRANCH) {
        sp_term taken = sp_t_nonzero(w->x->t, args[0]->bits);
        go(w, block, 0, side->now, taken);
        go(w, block, 1, side->now, sp_t_not(w->x->t, taken));
    } else if (op == SP_OP_SWITCH) {
        run_switch(w, block, args);
    } else if (op == SP_OP_JUMP || op == SP_OP_CAUGHT) {
        go(w, block, 0, side->now, always);
        if (op == SP_OP_CAUGHT)
            go(w, block, 1, unwound, always);
    } else if (op == SP_OP_RETURN) {
        run_return(side, args);
    } else if (op == SP_OP_UNREACHABLE) {
        sp_x_undefined(side, always);
    } else {
        sp_x_leave(side, op == SP_OP_UNWIND ? SP_X_UNWIND : SP_X_PANIC, always, args);
    }
}

static void run_ops(walker *w, const sp_block *block, const sp_value *op) {
    sp_x_side *side = w->side;
    sp_term reach = side->now.reach;
    sp_x_state unwound = {.reach = sp_x_false(w->x)};
    for (; op && !sp_x_exhausted(w->x); op = op->next) {
        if (sp_t_is_false(side->now.reach) && sp_t_is_false(unwound.reach))
            return;
        side->op = op;
        sp_sym_value *args = SP_NEW_ARRAY(w->arena, sp_sym_value, op->arg_count + 1);
        for (uint32_t i = 0; i < op->arg_count; i++)
            args[i] = value_of(w, op->args[i]);
        if (op == block->last)
            run_terminator(w, block, args, unwound);
        else if (op->type->kind != SP_TYPE_MEMORY)
            define(w, op, reach,
                   sp_x_run_op(side, args, op->next->op == SP_OP_CAUGHT ? &unwound : NULL));
        side->turns[op->id]++;
    }
}

// A flag that is not modelled, such as `nnan`, makes it an unknown function of what arrives.
static sp_sym_value run_phi(sp_x_side *side, const sp_value *phi, sp_sym_value arriving) {
    if (!sp_x_is_opaque(phi) || !phi->type->lane_count || sp_type_has_pointer(phi->type))
        return arriving;
    sp_value flagged = {.op = SP_OP_OPAQUE,
                        .type = phi->type,
                        .arg_count = 1,
                        .args = phi->args,
                        .text = phi->unmodelled};
    return sp_x_pure(&side->symbolic, &flagged, &arriving);
}

static void run_block(walker *w, uint32_t rank) {
    const sp_block *block = w->cfg.order[rank];
    arrivals all = w->pending[rank];
    if (!all.count || w->x->stopped)
        return;
    w->pending[rank] = (arrivals){0};
    arrival merged = all.at[all.count - 1];
    for (uint32_t i = all.count - 1; i--;)
        merge(w, block, &merged, &all.at[i]);
    visit here = {merged.from, merged.from ? merged.from->depth + 1 : 0};
    w->here = sp_memdup(w->arena, &here, sizeof here);
    w->side->now = merged.state;
    const sp_value *op = block->first;
    for (uint32_t i = 0; op->op == SP_OP_PHI; op = op->next, i++)
        define(w, op, merged.state.reach, run_phi(w->side, op, merged.phis[i]));
    run_ops(w, block, op);
}

// Marks the part that has this block first, as Kosaraju does, and gives its last rank.
static uint32_t mark_part(walker *w, uint32_t first, uint32_t *part_of, uint32_t *stack) {
    uint32_t depth = 0, last = first;
    part_of[stack[depth++] = first] = first + 1;
    while (depth) {
        uint32_t rank = stack[--depth];
        const sp_block *block = w->cfg.order[rank];
        last = rank > last ? rank : last;
        for (uint32_t i = 0; i < block->preds.count; i++) {
            uint32_t pred = w->cfg.rank[block->preds.at[i]->id];
            if (pred != SP_UNREACHED && !part_of[pred])
                part_of[stack[depth++] = pred] = first + 1;
        }
    }
    return last;
}

static sp_term waiting(walker *w, const uint32_t *part_of, uint32_t first, uint32_t last) {
    sp_term any = sp_x_false(w->x);
    for (uint32_t rank = first; rank <= last; rank++)
        for (uint32_t i = 0; part_of[rank] == first + 1 && i < w->pending[rank].count; i++)
            any = sp_t_or(w->x->t, any, w->pending[rank].at[i].state.reach);
    return any;
}

static void run_part(walker *w, const uint32_t *part_of, uint32_t first, uint32_t last) {
    sp_term entered = waiting(w, part_of, first, last);
    uint32_t counted = 0;
    for (uint32_t pass = 0; pass < MOST_PASSES && counted < w->x->bound; pass++) {
        if (sp_t_is_false(entered))
            return;
        for (uint32_t rank = first; rank <= last; rank++)
            if (part_of[rank] == first + 1)
                run_block(w, rank);
        sp_term again = waiting(w, part_of, first, last);
        counted += again != entered;
        entered = again;
    }
    w->side->cut = sp_t_or(w->x->t, w->side->cut, entered);
}

void sp_x_run(sp_x_side *side) {
    sp_encoder *x = side->x;
    sp_arena *arena = &x->t->arena;
    walker w = {side, x, arena, sp_cfg_of(arena, side->func), NULL, NULL, NULL};
    w.pending = SP_NEW_ARRAY(arena, arrivals, w.cfg.count);
    w.definitions = SP_NEW_ARRAY(arena, const definition *, side->func->value_limit);
    side->turns = SP_NEW_ARRAY(arena, uint32_t, side->func->value_limit);
    side->cut = sp_x_false(x);
    sp_term none = sp_t_const(x->t, SP_X_COUNT_BITS, 0);
    side->now = (sp_x_state){.reach = sp_x_true(x), .events = none, .hidden = none, .thrown = none};
    sp_x_take_params(side);
    SP_PUSH(arena, w.pending[0], (arrival){.state = side->now});
    uint32_t *part_of = SP_NEW_ARRAY(arena, uint32_t, w.cfg.count);
    uint32_t *stack = SP_NEW_ARRAY(arena, uint32_t, w.cfg.count);
    for (uint32_t rank = 0; rank < w.cfg.count && !x->stopped; rank++)
        if (!part_of[rank])
            run_part(&w, part_of, rank, mark_part(&w, rank, part_of, stack));
}
