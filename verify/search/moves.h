// What the files that choose and make a runner's moves share.
#ifndef SP_VERIFY_SEARCH_MOVES_H
#define SP_VERIFY_SEARCH_MOVES_H

#include "verify/search/walk.h"

static inline bool forks(const sp_value *op) {
    return op->op == SP_OP_BRANCH || op->op == SP_OP_SWITCH;
}

static inline bool only_computes(const sp_value *op) {
    return !sp_s_acts(op) && (!sp_has_trait(op, SP_ENDS_BLOCK) || op->op == SP_OP_JUMP);
}

static inline const sp_value *partner_of(const search *s, side which, const sp_value *op) {
    return op->block ? s->guide->shapes[which].partner[op->id] : NULL;
}

// moves.c
// Whether the op's partner is yet to come.
bool sp_s_awaits(const search *s, const runner *r, side which);

// steps.c
// The other function's like value, or NULL.
const sp_value *sp_s_counterpart_of(const search *s, side which, const sp_value *op);
bool sp_s_try_to_equate(search *s, state *at, const sp_value *src, const sp_value *tgt);
void sp_s_equate_operands(search *s, state *at);
bool sp_s_step_side(search *s, runner *r, side which);
void sp_s_step_pair(search *s, runner *r);
// A value that tgt computes in another way is best made one with src's before more depends on it.
void sp_s_compute(search *s, runner *r, side which);
// Whether tgt is about to freeze a value of which src has its own already.
bool sp_s_is_thawed(search *s, const state *at);

// branches.c
bool sp_s_is_decided(search *s, const state *at, side which);
// Whether the other side has skipped this block, whose branch the path has decided already.
bool sp_s_is_threaded(search *s, const state *at, side which);

#endif
