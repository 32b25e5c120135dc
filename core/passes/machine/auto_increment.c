// Folds an add of a small constant to a base register into the nearest access through it, ahead of
// the add or behind it. Nothing in between may use the base.
#include "core/passes/machine/peephole.h"

enum { POST_INCREMENT, PRE_INCREMENT };
const char *const sp_auto_increment_rule_names[] = {"post-increment", "pre-increment", NULL};

static bool can_step(const sp_instr *access, sp_reg base) {
    return access && sp_instr_is(access, SP_I_STEPS) && !access->at.stepping &&
           access->at.base == base && (access->op == SP_M_STORE ? access->b : access->d) != base;
}

static void fold(sp_peephole *run, sp_instr *add, sp_instr *access, int32_t step,
                 sp_stepping stepping) {
    access->at.stepping = (uint8_t)stepping;
    access->at.displacement = step;
    sp_remove_instr(add);
    sp_peeped(run, stepping == SP_POST_STEP ? POST_INCREMENT : PRE_INCREMENT, add);
}

void sp_run_auto_increment(sp_peephole *run, sp_instr *instr) {
    if ((instr->op != SP_M_ADD && instr->op != SP_M_SUB) || instr->bits != 64 ||
        instr->d != instr->a || instr->b != SP_NO_REG || instr->immediate < -SP_MAX_STEP ||
        instr->immediate > SP_MAX_STEP)
        return;
    int32_t step = (int32_t)(instr->op == SP_M_ADD ? instr->immediate : -instr->immediate);
    sp_instr *ahead = sp_previous_touching(run, instr, sp_reg_bit(instr->d));
    sp_instr *behind = sp_next_touching(run, instr, sp_reg_bit(instr->d));
    if (can_step(ahead, instr->d) && !ahead->at.displacement)
        fold(run, instr, ahead, step, SP_POST_STEP);
    else if (can_step(ahead, instr->d) && ahead->at.displacement == step)
        fold(run, instr, ahead, step, SP_PRE_STEP);
    else if (can_step(behind, instr->d) && !behind->at.displacement)
        fold(run, instr, behind, step, SP_PRE_STEP);
}
