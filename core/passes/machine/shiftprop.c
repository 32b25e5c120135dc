// Folds a shift by a constant into the last operand of its one user. The shift then happens later,
// so its input must not change in between. Only an op that commutes can take it as its first.
#include "core/passes/machine/peephole.h"

enum { FOLD_SHIFT };
const char *const sp_shiftprop_rule_names[] = {"fold-shift", NULL};

static bool can_take(const sp_instr *user, const sp_instr *shift) {
    bool is_first = user->a == shift->d, is_last = user->b == shift->d;
    return sp_instr_is(user, SP_I_SHIFTABLE) && user->bits == shift->bits && !user->shift &&
           user->b != SP_NO_REG && is_first != is_last &&
           (is_last || sp_instr_is(user, SP_I_COMMUTES));
}

void sp_run_shiftprop(sp_peephole *run, sp_instr *instr) {
    if (!sp_instr_is(instr, SP_I_SHIFTS) || instr->b != SP_NO_REG || instr->immediate < 0 ||
        instr->immediate >= instr->bits)
        return;
    sp_instr *user = sp_next_touching(run, instr, sp_reg_bit(instr->d));
    if (!user || !can_take(user, instr) || !sp_last_use(run, user, instr->d) ||
        sp_written_between(instr, user, sp_reg_bit(instr->a)))
        return;
    user->two_operand = false;
    user->a = user->a == instr->d ? user->b : user->a;
    user->b = instr->a;
    user->shift = (uint8_t)instr->op;
    user->immediate = instr->immediate;
    sp_remove_instr(instr);
    sp_peeped(run, FOLD_SHIFT, instr);
}
