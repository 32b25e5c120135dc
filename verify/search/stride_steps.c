// Runs one op of a loop that is out of step. It decides the loop's tests, and puts src's addresses
// in tgt's terms.
#include "verify/search/strides.h"

enum { MOST_RECENT = 24, MOST_GUESSES = 4 };

void sp_s_align(search *s, state *at, effort most) {
    for (s->k->effort = BY_FOLDING; at->memory[SRC] != at->memory[TGT] && s->k->effort <= most;
         s->k->effort++)
        sp_k_align(s->k, at);
}

// The operand by which the op scales or moves a pointer, or NULL.
static const sp_value *index_in(const sp_value *op) {
    return op->op == SP_OP_MUL || op->op == SP_OP_SHL ? op->args[0]
           : op->op == SP_OP_PTRADD                   ? op->args[1]
                                                      : NULL;
}

// Src's value is made one of tgt's, where they are one in other words. The solver is slow to see
// that, once it lies deep in the bytes of memory.
static void match(search *s, const walker *w, const sp_value *own, const sp_value *user) {
    kernel *k = s->k;
    value wide = sp_k_value(k, w->state, SRC, own);
    op_list others = {0};
    int64_t distance;
    for (const recent *it = w->recent; wide && it && others.count < MOST_RECENT; it = it->older) {
        const sp_value *op = index_in(user) ? index_in(it->op) : it->op->args[0];
        value other = it->op->op == user->op ? sp_k_value(k, w->state, TGT, op) : NULL;
        if (!other || other->object != wide->object || !sp_type_equal(op->type, own->type))
            continue;
        if (sp_k_distance(sp_e_region(*wide, NULL), sp_e_region(*other, NULL), &distance))
            return;
        SP_PUSH(s->arena, others, op);
    }
    k->effort = s->tactic.guessed;
    k->only_counts = true;
    for (uint32_t i = 0; i < others.count && i < MOST_GUESSES && !sp_t_is_const(wide->bits); i++) {
        value other = sp_k_value(k, w->state, TGT, others.at[i]);
        if (sp_s_may_refine(s, w->state, own->type, wide, other) &&
            sp_k_narrow(k, w->state, own, other))
            break;
    }
    k->only_counts = false;
}

bool sp_s_is_latch_test(loop it, const sp_value *op) {
    const sp_block *body =
        it.header && op->op == SP_OP_BRANCH ? sp_s_past_test(it, op->block) : NULL;
    return body && it.guide->shapes[it.side].cfg.rank[body->id] == it.header;
}

// One fact of a range decides the test in this turn and in those that follow it.
static void look_ahead(search *s, state *at, loop it, const sp_value *test, uint32_t turns) {
    sp_terms *t = s->k->c.t;
    int64_t strides[2];
    if (test->op != SP_OP_CMP || test->aux > SP_NE ||
        !sp_s_stride(it, test->args[0], &strides[0]) ||
        !sp_s_stride(it, test->args[1], &strides[1]))
        return;
    bool rises = strides[0] > strides[1];
    sp_term left = sp_t_sub(t, sp_k_value(s->k, at, SRC, test->args[rises])->bits,
                            sp_k_value(s->k, at, SRC, test->args[!rises])->bits);
    sp_k_learn(
        s->k, at,
        sp_t_ult(t, sp_t_const(t, left->width, (sp_u128)(strides[!rises] - strides[rises]) * turns),
                 left));
}

// The test of the loop that leads is seldom decided, and that of the one that follows always is.
static void decide_branch(search *s, const course *in, const walker *w, side which) {
    kernel *k = s->k;
    state *at = w->state;
    const sp_value *op = at->at[which];
    loop it = sp_s_loop_of(s->guide, which, op);
    const sp_block *body = it.header ? sp_s_past_test(it, op->block) : NULL;
    value tested = sp_k_value(k, at, which, op->args[0]);
    if (!body || !tested) {
        sp_s_decide_branch(s, at, which);
        return;
    }
    if (which == TGT || (holds(in, TGT) && it.header == in->loops[SRC].header))
        return;
    // Tgt's fill stands for all turns, the first included.
    if (in->bounds.header && sp_s_is_bulk(at->at[TGT]))
        return;
    bool stays = w->lead[BYTES_STORED] > 0 || w->owed[it.header] > 1 ||
                 (at->at[TGT]->block && !sp_e_is_exit(at->at[TGT]) && !sp_s_is_past(in, w, TGT));
    sp_term taken = sp_t_nonzero(k->c.t, tested->bits);
    sp_term likely = stays == (body == op->block->succs.at[0]) ? taken : sp_t_not(k->c.t, taken);
    k->effort = s->tactic.needed;
    k->only_counts = in->bounds.header;
    if (!sp_k_truth(k, at, taken) && w->owed[it.header] > 2)
        look_ahead(s, at, it, op->args[0], w->owed[it.header] - 2U);
    bool is_decided = sp_k_truth(k, at, taken) || sp_k_learn(k, at, likely) ||
                      sp_k_learn(k, at, sp_t_not(k->c.t, likely));
    k->only_counts = false;
    if (!is_decided && in->bounds.header && !sp_s_is_gone(in) && !sp_k_learn(k, at, likely)) {
        sp_k_fail(k, op, "its loop is not shown to take as many turns as after's");
        sp_s_fail(s);
    }
}

void sp_s_step_walker(search *s, const course *in, walker *w, side which) {
    state *at = w->state;
    const sp_value *op = at->at[which], *shared = op->op == SP_OP_LOAD || op->op == SP_OP_STORE
                                                      ? op->args[0]
                                                      : index_in(op);
    if (which == SRC && op->op == SP_OP_BRANCH && sp_s_is_latch_test(in->bounds, op))
        w->is_uncounted |= !sp_t_is_const(sp_k_value(s->k, at, SRC, op->args[0])->bits);
    if (op->op == SP_OP_BRANCH || op->op == SP_OP_SWITCH)
        decide_branch(s, in, w, which);
    if (shared && which == SRC)
        match(s, w, shared, op);
    if (shared && which == TGT)
        w->recent = sp_memdup(s->arena, &(recent){w->recent, op}, sizeof(recent));
    for (work kind = BYTES_STORED; kind < WORKS; kind++)
        w->lead[kind] += which == TGT ? sp_s_work(op, kind) : -sp_s_work(op, kind);
    w->released.at[which] = NULL;
    // Tgt's vector load came ahead of the stores that src makes between its own loads.
    s->k->only_counts = s->k->parts_holes = which == SRC && op->op == SP_OP_LOAD;
    s->k->effort = s->k->parts_holes ? s->tactic.needed : s->tactic.guessed;
    if (at->status == OPEN && !sp_k_step(s->k, at, which))
        sp_s_fail(s);
    s->k->only_counts = s->k->parts_holes = false;
    if (at->status == OPEN && sp_s_work(op, BYTES_STORED) && !w->lead[BYTES_STORED])
        sp_s_align(s, at, s->tactic.guessed);
}
