// After `mov to, from`, reads of `to` can read `from` until either is written or paths merge. An
// operand that is also written keeps its register. A move whose target is then unread goes.
#include "core/passes/machine/peephole.h"

enum { FORWARD_SOURCE, DROP_MOVE };
const char *const sp_copyprop_rule_names[] = {"forward-source", "drop-move", NULL};

// Returns whether it changed the instruction.
static bool substitute(const sp_peephole *run, sp_instr *user, const sp_instr *move) {
    sp_instr changed = *user;
    sp_reg *reads[SP_MAX_FREE_READS];
    bool found = false;
    for (uint32_t i = sp_free_reads(&changed, reads); i--;) {
        found |= *reads[i] == move->d;
        *reads[i] = *reads[i] == move->d ? move->a : *reads[i];
    }
    if (!found || sp_encoding_fault(run->func, &changed))
        return false;
    *user = changed;
    return true;
}

static bool forward_source(sp_peephole *run, sp_instr *move) {
    sp_descent descent = {.start = move, .last = move, .stops_at = sp_is_merge_point};
    bool changed = false, onwards = true;
    for (sp_instr *next; (next = sp_descend(run, &descent, onwards));) {
        changed |= substitute(run, next, move);
        onwards = !sp_writes_reg(next, move->d) && !sp_writes_reg(next, move->a);
    }
    return changed;
}

void sp_run_copyprop(sp_peephole *run, sp_instr *instr) {
    if (instr->op != SP_M_MOV)
        return;
    if (instr->d != instr->a && forward_source(run, instr))
        sp_peeped(run, FORWARD_SOURCE, instr);
    if (!run->stopped && (instr->d == instr->a || sp_dead_after(run, instr, instr->d))) {
        sp_remove_instr(instr);
        sp_peeped(run, DROP_MOVE, instr);
    }
}
