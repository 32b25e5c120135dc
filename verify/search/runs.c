// A loop of src's alone that accesses the next bytes in each turn has accessed a run of them, from
// the first on. Tgt's fill or copy can then stand for the loop.
#include <stdlib.h>

#include "verify/search/loops.h"

static value operand(kernel *k, const state *at, side which, const sp_value *op, uint32_t index) {
    return sp_k_value(k, at, which, op->args[index]);
}

// The bits that an op with a stride will have in the turn that begins at the cut point.
static sp_term bits_at_cut(merging *m, loop in, const sp_value *op, const state *turn) {
    sp_terms *t = m->k->c.t;
    int64_t stride;
    if (op->op == SP_OP_PHI || !sp_s_stride(in, op, &stride) || !stride) {
        value known = op->op == SP_OP_PHI ? sp_s_value_at_cut(m, SRC, op) : NULL;
        known = known ? known : sp_k_value(m->k, turn, SRC, op);
        return known ? known->bits : sp_t_const(t, op->type->bits, 0);
    }
    sp_term a = bits_at_cut(m, in, op->args[0], turn);
    if (op->arg_count == 1)
        return (op->op == SP_OP_SEXT ? sp_t_sext : sp_t_zext)(t, a, op->type->bits);
    sp_term b = bits_at_cut(m, in, op->args[1], turn);
    return op->op == SP_OP_OR    ? sp_t_or(t, a, b)
           : op->op == SP_OP_SUB ? sp_t_sub(t, a, b)
           : op->op == SP_OP_MUL ? sp_t_arith(t, SP_T_MUL, a, b)
           : op->op == SP_OP_SHL ? sp_t_arith(t, SP_T_SHL, a, b)
                                 : sp_t_add(t, a, b);
}

// The bytes that an access has gone over, with those of its like that fill the stride. It has no
// address where they are no run.
static region run_of(merging *m, loop in, const sp_value *access, const state *turn) {
    sp_terms *t = m->k->c.t;
    value pointer = operand(m->k, turn, SRC, access, 0);
    work kind = access->op == SP_OP_STORE ? BYTES_STORED : BYTES_LOADED;
    int64_t stride, distance, start = 0, bytes = 0;
    if (!pointer || !sp_s_stride(in, access->args[0], &stride) || !stride)
        return (region){0};
    region run = sp_e_region(*pointer, NULL);
    run.address = bits_at_cut(m, in, access->args[0], turn);
    op_list ops = sp_s_own_ops(m->s->arena, in);
    for (uint32_t i = 0; i < ops.count; i++) {
        region other = {.address = sp_s_work(ops.at[i], kind)
                                       ? bits_at_cut(m, in, ops.at[i]->args[0], turn)
                                       : NULL};
        if (sp_k_distance(run, other, &distance) && llabs(distance) < llabs(stride)) {
            start = distance < start ? distance : start;
            bytes += sp_s_work(ops.at[i], kind);
        }
    }
    if (bytes < llabs(stride))
        return (region){0};
    sp_term next = run.address, first = sp_k_instance(m->k, m->j.cut, m->values[0], next);
    run.address = stride > 0 ? sp_t_offset(t, first, start) : sp_t_offset(t, next, start - stride);
    run.length = stride > 0 ? sp_t_sub(t, next, first) : sp_t_sub(t, first, next);
    return run;
}

static content filled_with(kernel *k, const sp_type *type, value stored) {
    sp_sym_byte byte = sp_e_byte_of(&k->c, type, stored, 0);
    return (content){.kind = FILLED, .byte = sp_memdup(k->c.arena, &byte, sizeof byte)};
}

static void drop_holes(invariant *inv, sp_term object) {
    uint32_t count = inv->holes.count;
    inv->holes.count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (inv->holes.at[i].region.object != object)
            inv->holes.at[inv->holes.count++] = inv->holes.at[i];
}

// It follows from a permit, and tells the kernel that the run does not wrap round.
static sp_term is_short(kernel *k, region run) {
    return sp_t_sle(k->c.t, sp_e_word(&k->c, 0), run.length);
}

static void add_hole(merging *m, loop in, const sp_value *store, hole run, const state *turn) {
    const state *entered = m->list.at->state;
    const sp_value *stored = store->args[1];
    region from = stored->op == SP_OP_LOAD ? run_of(m, in, stored, turn) : (region){0};
    content held = filled_with(m->k, stored->type, operand(m->k, turn, SRC, store, 1));
    if (from.address) {
        from.length = NULL;
        held = (content){.kind = IN_MEMORY, .memory = entered->memory[SRC], .from = from};
    }
    run.content = sp_memdup(m->s->arena, &held, sizeof held);
    drop_holes(m->inv, run.region.object);
    sp_s_keep_holes(m->s->arena, m->inv, entered, run.region.object, true);
    SP_PUSH(m->s->arena, m->inv->holes, run);
    SP_PUSH(m->s->arena, m->inv->facts, is_short(m->k, run.region));
}

void sp_s_guess_runs(merging *m, sp_term at_start, const state *turn) {
    const state *entered = m->list.at->state;
    loop in = sp_s_loop_of(m->s->guide, SRC, entered->at[SRC]);
    op_list ops = sp_s_own_ops(m->s->arena, in);
    for (uint32_t i = 0; sp_s_is_bulk(entered->at[TGT]) && i < ops.count; i++) {
        const sp_value *op = ops.at[i];
        bool stores = op->op == SP_OP_STORE;
        region run = stores || op->op == SP_OP_LOAD ? run_of(m, in, op, turn) : (region){0};
        if (!run.address)
            continue;
        sp_term size = sp_e_word(&m->k->c, (stores ? op->args[1] : op)->type->size);
        sp_term first =
            sp_k_instance(m->k, m->j.cut, m->values[0], bits_at_cut(m, in, op->args[0], turn));
        const labels *with =
            sp_k_labels_of(m->k, turn, (region){run.origins, run.object, first, size, false});
        SP_PUSH(m->s->arena, m->inv->permits,
                (claim){.region = run, .right = stores ? MAY_WRITE : MAY_READ, .labels = with});
        if (stores)
            add_hole(m, in, op, (hole){run, NULL, with, entered->barriers}, turn);
        // Once there has been a turn, the run starts where an access did.

        sp_terms *t = m->k->c.t;
        m->k->effort = BY_SMALL_QUERY;
        sp_s_try_fact(m, sp_t_or(t, at_start, sp_e_aligned(&m->k->c, first, op->align)));
    }
}

// Goes on from a cut point at which one hole stands for all of its object's, if that can be shown.
static state *restate(search *s, state *at, hole whole) {
    kernel *k = s->k;
    cut *made = sp_s_cut_at(s, at, whole.region.object);
    invariant *inv = &made->invariant;
    whole.content = sp_memdup(s->arena, whole.content, sizeof *whole.content);
    SP_PUSH(s->arena, inv->holes, whole);
    SP_PUSH(s->arena, inv->permits,
            (claim){.region = whole.region, .right = MAY_WRITE, .labels = whole.labels});
    state *general = sp_k_seal(k, made);
    k->effort = s->tactic.needed;
    if (!sp_k_enter(k, at, made))
        return at;
    at = sp_k_fork(k, general);
    sp_k_learn(k, at, is_short(k, whole.region));
    return at;
}

static bool has_hole_at(const state *at, sp_term address) {
    for (const record *it = at->memory[SRC]; it != at->memory[TGT];
         it = (const record *)it->link.older)
        if (it->region.address == address)
            return true;
    return false;
}

// Adds a store that borders on the run. False where there is none.
static bool lengthen(kernel *k, const state *at, const state *entered, region *run, content *held) {
    sp_terms *t = k->c.t;
    for (const record *it = at->memory[SRC]; it != at->memory[TGT];
         it = (const record *)it->link.older) {
        int64_t size = sp_k_size(it->region);
        bool is_ahead = size > 0 && sp_t_offset(t, it->region.address, size) == run->address;
        if (size <= 0 || (entered && has_hole_at(entered, it->region.address)) ||
            (!is_ahead && it->region.address != sp_t_add(t, run->address, run->length)))
            continue;
        run->length = sp_t_offset(t, run->length, size);
        run->address = is_ahead ? it->region.address : run->address;
        if (is_ahead && held->kind == IN_MEMORY)
            held->from.address = sp_t_offset(t, held->from.address, -size);
        return true;
    }
    return false;
}

// The newest hole of the object whose length is no constant, or NULL.
static const record *run_in(const state *at, sp_term object) {
    for (const record *it = at->memory[SRC]; it != at->memory[TGT];
         it = (const record *)it->link.older)
        if (it->region.object == object && it->region.length && sp_k_size(it->region) < 0 &&
            !it->maybe)
            return it;
    return NULL;
}

state *sp_s_merge_runs(search *s, state *at, const state *entered) {
    kernel *k = s->k;
    k->effort = BY_FOLDING;
    sp_k_align(k, at);
    const record *end = at->memory[TGT];
    for (const record *it = at->memory[SRC]; it != end; it = (const record *)it->link.older) {
        region run = it->region;
        content held = it->content;
        while (run.length && sp_k_size(run) < 0 && !it->maybe &&
               lengthen(k, at, entered, &run, &held))
            ;
        if (run.length != it->region.length)
            at = restate(s, at, (hole){run, &held, it->labels, it->since});
    }
    return at;
}

state *sp_s_gather_run(search *s, state *at) {
    kernel *k = s->k;
    const sp_value *op = at->at[TGT];
    region to = sp_e_region(*operand(k, at, TGT, op, 0), operand(k, at, TGT, op, 2)->bits);
    at = sp_s_merge_runs(s, at, NULL);
    const record *last = at->memory[SRC];
    while (last != at->memory[TGT] && last->region.object != to.object)
        last = (const record *)last->link.older;
    if (last == at->memory[TGT] || to.length->width != k->c.width)
        return at;
    content held = {.kind = IN_MEMORY};
    if (op->op == SP_OP_FILL) {
        held = filled_with(k, op->args[1]->type, operand(k, at, TGT, op, 1));
    } else {
        held.from = sp_e_region(*operand(k, at, TGT, op, 1), NULL);
        held.memory = sp_k_writer(k, at, at->memory[TGT], held.from, NULL);
    }
    // The solver finds the bytes sooner once it knows that the ends are the same.
    k->effort = s->tactic.needed;
    if (last == run_in(at, to.object) &&
        sp_k_learn(k, at, sp_t_eq(k->c.t, last->region.address, to.address)))
        sp_k_learn(k, at, sp_t_eq(k->c.t, last->region.length, to.length));
    return restate(s, at, (hole){to, &held, last->labels, last->since});
}

bool sp_s_has_written(kernel *k, const state *at) {
    sp_term object = operand(k, at, TGT, at->at[TGT], 0)->object;
    for (const record *it = at->memory[SRC]; !sp_k_descends(at->memory[TGT], it);
         it = (const record *)it->link.older)
        if (it->region.object == object)
            return true;
    return false;
}
