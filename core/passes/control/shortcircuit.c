// shortcircuit: `a && b` arrives as a phi of `a` and `b`, and then a branch on that phi. On the
// edge that the branch on `a` took, the input is a known constant. An edge with a constant input
// can then skip the second branch, and go where that would lead.
#include "core/analysis/liveness.h"
#include "core/analysis/loops.h"
#include "core/passes/control/edges.h"

enum { IMPLY_CONSTANT, THREAD_JUMP };
const char *const sp_shortcircuit_rule_names[] = {"imply-constant", "thread-jump", NULL};

enum { MOST_EDGES = 256 };

static void imply_constants(sp_run *run, sp_block *block) {
    for (uint32_t pred = 0; pred < block->preds.count && sp_has_value_phi(block); pred++) {
        sp_decision taken = sp_decision_before(block, pred);
        SP_EACH_PHI(phi, block) {
            sp_value *input = phi->args[pred];
            if (!taken.block || input != taken.block->last->args[0] || sp_is_literal(input))
                continue;
            sp_touch(run, phi);
            phi->args[pred] =
                sp_emit_const(sp_end_of(block->preds.at[pred]), phi->type, taken.truth);
        }
    }
}

// A block that does nothing but branch on one of its phis, or on the negation of one.
typedef struct choice {
    sp_block *block;
    sp_value *phi, *negation;
} choice;

static bool negates(const sp_value *value) {
    uint64_t bits;
    return value->op == SP_OP_XOR && sp_small_constant(value->args[1], &bits) && bits;
}

static bool is_choice(sp_block *block, const uint32_t *uses, choice *f) {
    if (block->last->op != SP_OP_BRANCH)
        return false;
    sp_value *condition = block->last->args[0];
    bool negated = condition->block == block && negates(condition) && uses[condition->id] == 1;
    *f = (choice){block, negated ? condition->args[0] : condition, negated ? condition : NULL};
    SP_EACH_VALUE(value, block) {
        bool idle = value->op == SP_OP_PHI || value == block->last || value == f->negation ||
                    sp_is_literal(value) || sp_is_memory_state(value);
        if (!idle || value->unmodelled || value->text)
            return false;
    }
    return f->phi->op == SP_OP_PHI && f->phi->block == block;
}

// Once an edge skips the block, its phis no longer dominate what follows. So only its branch, and
// the phis at the ends of its edges, may use them.
static bool phis_stay_near(const choice *f, const uint32_t *uses) {
    uint32_t all = 0, near = 1;
    SP_EACH_PHI(phi, f->block)
        all += sp_is_memory_state(phi) ? 0 : uses[phi->id];
    for (uint32_t succ = 0; succ < 2; succ++) {
        uint32_t place = sp_edge_index(f->block, succ);
        SP_EACH_PHI(user, f->block->succs.at[succ]) {
            const sp_value *input = user->args[place];
            near += input->op == SP_OP_PHI && input->block == f->block && !sp_is_memory_state(user);
        }
    }
    return all == near;
}

// Skipping a loop's head would give the loop a second way in.
static bool heads_loop(const sp_cfg *cfg, const sp_block *block) {
    for (uint32_t i = 0; i < block->preds.count; i++)
        if (cfg->rank[block->preds.at[i]->id] >= cfg->rank[block->id])
            return true;
    return false;
}

static void thread_jumps(sp_run *run, const choice *f, uint32_t *uses) {
    sp_block *block = f->block;
    for (uint32_t pred = block->preds.count; pred--;) {
        uint64_t truth;
        if (!sp_small_constant(f->phi->args[pred], &truth))
            continue;
        uint32_t succ = f->negation ? (uint32_t)truth : !truth;
        const sp_block *to = block->succs.at[succ];
        if (sp_is_unwinding_edge(block, pred) || to->preds.count >= MOST_EDGES ||
            (sp_has_value_phi(to) && sp_also_leads_to(block, pred, to)))
            continue;
        sp_touch(run, f->phi);
        sp_hoist_literals(block);
        sp_bypass(block, pred, succ, uses);
    }
    if (!block->preds.count)
        sp_abandon(run, block);
}

void sp_run_shortcircuit(sp_run *run) {
    sp_cfg cfg = sp_cfg_of(&run->arena, run->func);
    for (uint32_t rank = 1; rank < cfg.count; rank++)
        imply_constants(run, cfg.order[rank]);
    if (run->touched.count)
        sp_rewrote(run, IMPLY_CONSTANT);
    uint32_t *uses = sp_use_counts(&run->arena, run->func);
    for (uint32_t rank = 1; rank < cfg.count && !run->stopped; rank++) {
        choice f;
        if (is_choice(cfg.order[rank], uses, &f) && !heads_loop(&cfg, f.block) &&
            phis_stay_near(&f, uses))
            thread_jumps(run, &f, uses);
    }
    sp_rewrote_graph(run, THREAD_JUMP);
}
