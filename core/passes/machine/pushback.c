// Moves a load up past the register moves ahead of it, so that its result arrives sooner. It stops
// at any other instruction, calls included, and at a move with which it shares a written register.
#include <string.h>

#include "core/passes/machine/peephole.h"

enum { HOIST_LOAD };
const char *const sp_pushback_rule_names[] = {"hoist-load", NULL};

static bool is_register_move(const sp_instr *instr) {
    return instr->op == SP_M_MOV || instr->op == SP_M_CROSS || instr->op == SP_M_CONST ||
           instr->op == SP_M_ZEXT || instr->op == SP_M_SEXT;
}

static bool is_independent(const sp_instr *move, const sp_instr *load) {
    return !sp_touches_reg(load, move->d) && !(sp_regs_written(load) & sp_regs_read(move));
}

void sp_run_pushback(sp_peephole *run, sp_instr *instr) {
    if (instr->op != SP_M_LOAD && instr->op != SP_M_LOADS)
        return;
    sp_instr *top = instr, *above;
    while ((above = sp_previous_in_block(run, instr, top)) && is_register_move(above) &&
           is_independent(above, instr))
        top = above;
    if (top == instr)
        return;
    sp_instr load = *instr;
    memmove(top + 1, top, (size_t)(instr - top) * sizeof *top);
    *top = load;
    sp_peeped(run, HOIST_LOAD, top);
}
