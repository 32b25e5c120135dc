// Runs a function on all paths at once. The strongly connected parts of the graph are taken in
// order. Within one, an edge that goes backwards leads to the next pass, and those that are left
// after the last pass are cut. A value is that of its latest definition that was reached.
#include "core/ir/cfg.h"
#include "verify/models/encoding.h"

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
    path way;
    sp_sym_value *phis;
} arrival;

typedef SP_VEC(arrival) arrivals;

typedef struct walker {
    side *side;
    sp_terms *t;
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
    return sp_m_choose_value(&w->side->e->symbolic, type, d->reach, d->value,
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

static void go(walker *w, const sp_block *block, uint32_t succ, path way, sp_term when) {
    const sp_block *to = block->succs.at[succ];
    way.reach = sp_t_and(w->t, way.reach, when);
    if (sp_t_is_false(way.reach))
        return;
    SP_VEC(sp_sym_value) phis = {0};
    uint32_t edge = sp_edge_index(block, succ);
    for (const sp_value *phi = to->first; phi->op == SP_OP_PHI; phi = phi->next)
        SP_PUSH(w->arena, phis, value_of(w, phi->args[edge]));
    SP_PUSH(w->arena, w->pending[w->cfg.rank[to->id]], (arrival){w->here, way, phis.at});
}

static void merge(walker *w, const sp_block *block, arrival *into, const arrival *other) {
    sp_term when = other->way.reach;
    uint32_t index = 0;
    for (const sp_value *phi = block->first; phi->op == SP_OP_PHI; phi = phi->next, index++)
        into->phis[index] = sp_m_choose_value(&w->side->e->symbolic, phi->type, when,
                                              other->phis[index], into->phis[index]);
    into->from = common_dominator(into->from, other->from);
    into->way = (path){sp_t_or(w->t, when, into->way.reach),
                       sp_t_ite(w->t, when, other->way.events, into->way.events)};
}

static void run_switch(walker *w, const sp_block *block, const sp_sym_value *args) {
    sp_terms *t = w->t;
    sp_term unmatched = sp_t_bool(w->t, true);
    for (uint32_t i = 1; i < block->last->arg_count; i++) {
        sp_term matches = sp_t_eq(t, args[0]->bits, args[i]->bits);
        bool repeated = false;
        for (uint32_t j = 1; j < i; j++)
            repeated |= args[j]->bits == args[i]->bits;
        if (!repeated)
            go(w, block, i, w->side->now, matches);
        unmatched = sp_m_unless(w->t, unmatched, matches);
    }
    go(w, block, 0, w->side->now, unmatched);
}

static void run_terminator(walker *w, const sp_block *block, sp_sym_value *args, path unwound) {
    side *s = w->side;
    const sp_value *op = block->last;
    sp_term always = sp_t_bool(w->t, true);
    if (op->op == SP_OP_BRANCH || op->op == SP_OP_SWITCH)
        sp_m_undefined(s, sp_m_ill_defined(w->t, *args[0]));
    if (op->op == SP_OP_RETURN && op->arg_count)
        args[0] = sp_m_promised(s, op->args[0]->type, args[0], &s->func->result_attrs);
    if (op->op == SP_OP_BRANCH) {
        sp_term taken = sp_t_nonzero(w->t, args[0]->bits);
        go(w, block, 0, s->now, taken);
        go(w, block, 1, s->now, sp_t_not(w->t, taken));
    } else if (op->op == SP_OP_SWITCH) {
        run_switch(w, block, args);
    } else if (block->succs.count) {
        go(w, block, 0, s->now, always);
        if (op->op == SP_OP_CAUGHT)
            go(w, block, 1, unwound, always);
    } else if (op->op == SP_OP_UNREACHABLE) {
        sp_m_undefined(s, always);
    } else {
        sp_m_observe(s, always, op->arg_count, args);
    }
}

static void run_ops(walker *w, const sp_block *block, const sp_value *op) {
    side *s = w->side;
    sp_term reach = s->now.reach;
    path unwound = {sp_t_bool(w->t, false), s->now.events};
    for (; op && !sp_m_exhausted(s->e); op = op->next) {
        s->op = op;
        sp_sym_value *args = SP_NEW_ARRAY(w->arena, sp_sym_value, op->arg_count + 1);
        for (uint32_t i = 0; i < op->arg_count; i++)
            args[i] = value_of(w, op->args[i]);
        if (op == block->last)
            run_terminator(w, block, args, unwound);
        else if (op->type->kind != SP_TYPE_MEMORY)
            define(w, op, reach, sp_m_run_op(s, args, &unwound));
    }
}

static void run_block(walker *w, uint32_t rank) {
    const sp_block *block = w->cfg.order[rank];
    arrivals all = w->pending[rank];
    if (!all.count || w->side->e->stopped)
        return;
    w->pending[rank] = (arrivals){0};
    arrival merged = all.at[all.count - 1];
    for (uint32_t i = all.count - 1; i--;)
        merge(w, block, &merged, &all.at[i]);
    visit here = {merged.from, merged.from ? merged.from->depth + 1 : 0};
    w->here = sp_memdup(w->arena, &here, sizeof here);
    w->side->now = merged.way;
    const sp_value *op = block->first;
    for (uint32_t i = 0; op->op == SP_OP_PHI; op = op->next, i++)
        define(w, op, merged.way.reach, merged.phis[i]);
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
    sp_term any = sp_t_bool(w->t, false);
    for (uint32_t rank = first; rank <= last; rank++)
        for (uint32_t i = 0; part_of[rank] == first + 1 && i < w->pending[rank].count; i++)
            any = sp_t_or(w->t, any, w->pending[rank].at[i].way.reach);
    return any;
}

static void run_part(walker *w, const uint32_t *part_of, uint32_t first, uint32_t last) {
    sp_term entered = waiting(w, part_of, first, last);
    uint32_t counted = 0;
    for (uint32_t pass = 0; pass < MOST_PASSES && counted < w->side->e->bound; pass++) {
        if (sp_t_is_false(entered))
            return;
        for (uint32_t rank = first; rank <= last; rank++)
            if (part_of[rank] == first + 1)
                run_block(w, rank);
        sp_term again = waiting(w, part_of, first, last);
        counted += again != entered;
        entered = again;
    }
    w->side->cut = sp_t_or(w->t, w->side->cut, entered);
}

side sp_m_run(encoding *e, const sp_func *func, bool is_src) {
    sp_term never = sp_t_bool(e->t, false);
    side s = {e, func, is_src, .now = {sp_t_bool(e->t, true), sp_t_const(e->t, COUNT_BITS, 0)}};
    s.undefined = s.cut = s.touched = s.wrote = s.sight.happens = never;
    s.params = SP_NEW_ARRAY(e->arena, sp_sym_value, func->params.count);
    for (uint32_t i = 0; i < func->params.count; i++) {
        const sp_value *param = func->params.at[i];
        s.params[i] = sp_m_promised(&s, param->type, e->input[i], sp_result_attrs(param));
    }
    walker w = {&s, e->t, e->arena, .cfg = sp_cfg_of(e->arena, func)};
    w.pending = SP_NEW_ARRAY(e->arena, arrivals, w.cfg.count);
    w.definitions = SP_NEW_ARRAY(e->arena, const definition *, func->value_limit);
    SP_PUSH(e->arena, w.pending[0], (arrival){.way = s.now});
    uint32_t *part_of = SP_NEW_ARRAY(e->arena, uint32_t, w.cfg.count);
    uint32_t *stack = SP_NEW_ARRAY(e->arena, uint32_t, w.cfg.count);
    for (uint32_t rank = 0; rank < w.cfg.count && !e->stopped; rank++)
        if (!part_of[rank])
            run_part(&w, part_of, rank, mark_part(&w, rank, part_of, stack));
    return s;
}
