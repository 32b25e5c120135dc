// resched-checks: a loop with no call in it could keep the scheduler waiting for ever. Each edge
// that goes back, in irreducible loops too, is led through a test of whether a yield is due, and
// if so through the yield. That makes a new memory state, so the loop's head needs a memory phi.
#include "core/passes/control/edges.h"

enum { CHECK_EDGE };
const char *const sp_resched_checks_rule_names[] = {"check-edge", NULL};

static bool yields(const sp_block *block) {
    SP_EACH_VALUE(value, block)
        if (value->op == SP_OP_YIELD)
            return true;
    return false;
}

static bool is_checked(const sp_block *block) {
    const sp_value *due = block->last->op == SP_OP_BRANCH ? block->last->args[0] : NULL;
    return yields(block) ||
           (due && due->op == SP_OP_YIELD_DUE && due->block == block && yields(block->succs.at[0]));
}

static sp_value *append(sp_block *block, sp_op op, const sp_type *type, sp_value *operand,
                        sp_position position) {
    sp_value *value = sp_emit((sp_place){block, NULL}, op, type, operand != NULL, &operand);
    value->position = position;
    return value;
}

static void check_edge(sp_block *from, uint32_t succ) {
    sp_func *func = from->func;
    sp_position at = from->last->position;
    sp_block *head = from->succs.at[succ];
    uint32_t place = sp_edge_index(from, succ);
    sp_block *test = sp_add_block(func, "yield.test"), *pause = sp_add_block(func, "yield.now");
    from->succs.at[succ] = head->preds.at[place] = test;
    SP_PUSH(&func->arena, test->preds, from);

    sp_value *due = append(test, SP_OP_YIELD_DUE, sp_int_type(func->module, 1), NULL, at);
    append(test, SP_OP_BRANCH, &sp_void_type, due, at);
    sp_add_edge(test, pause);
    SP_PUSH(&func->arena, test->succs, head);

    append(pause, SP_OP_YIELD, &sp_void_type, NULL, at);
    append(pause, SP_OP_JUMP, &sp_void_type, NULL, at);
    SP_PUSH(&func->arena, pause->succs, head);
    sp_add_pred_like(head, pause, place);
}

static void check_block(sp_run *run, const sp_cfg *cfg, sp_block *block) {
    for (uint32_t succ = 0; succ < block->succs.count; succ++) {
        if (cfg->rank[block->succs.at[succ]->id] > cfg->rank[block->id])
            continue;
        sp_touch(run, block->last);
        // Nothing may come between a call and its landing, so this yields ahead of the call.
        if (block->last->op == SP_OP_CAUGHT && succ == 1)
            sp_emit(sp_end_of(block), SP_OP_YIELD, &sp_void_type, 0, NULL);
        else
            check_edge(block, succ);
    }
}

void sp_run_resched_checks(sp_run *run) {
    sp_cfg cfg = sp_cfg_of(&run->arena, run->func);
    run->leaves = sp_yields_in_every_loop;
    for (uint32_t rank = 0; cfg.has_cycle && rank < cfg.count; rank++)
        if (!is_checked(cfg.order[rank]))
            check_block(run, &cfg, cfg.order[rank]);
    sp_rewrote_order(run, CHECK_EDGE);
}
