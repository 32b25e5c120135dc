// While a register holds a constant, loading it there again is dropped, and loading it into another
// register of the class becomes a move. It follows both arms of a branch, up to where paths merge.
#include "core/passes/machine/peephole.h"

enum { DROP_REPEAT, TAKE_FROM_REGISTER };
const char *const sp_constprop_rule_names[] = {"drop-repeat", "take-from-register", NULL};

void sp_run_constprop(sp_peephole *run, sp_instr *instr) {
    if (instr->op != SP_M_CONST)
        return;
    sp_descent descent = {.start = instr, .last = instr, .stops_at = sp_is_merge_point};
    bool onwards = true;
    for (sp_instr *next; !run->stopped && (next = sp_descend(run, &descent, onwards));) {
        if (next->op == SP_M_CONST && next->immediate == instr->immediate &&
            sp_is_float_reg(next->d) == sp_is_float_reg(instr->d)) {
            bool repeats = next->d == instr->d;
            sp_become_move(next, SP_M_MOV, 0, next->d, instr->d);
            sp_peeped(run, repeats ? DROP_REPEAT : TAKE_FROM_REGISTER, next);
        }
        onwards = !sp_writes_reg(next, instr->d);
    }
}
