// Turns a two-operand op, and the move that feeds it or takes its result, into one three-operand
// op. Also drops an instruction that only writes a register, where nothing reads that.
#include "core/passes/machine/peephole.h"

enum { MOVE_THEN_OP, OP_THEN_MOVE, DROP_UNREAD };
const char *const sp_fuse_op_move_rule_names[] = {"move-then-op", "op-then-move", "drop-unread",
                                                  NULL};

static bool has_long_form(const sp_instr *op) {
    return op->b != SP_NO_REG || sp_fits_signed(op->immediate, SP_LONG_FORM_BITS);
}

static bool fuse_move_ahead(const sp_peephole *run, sp_instr *op) {
    sp_instr *move = sp_previous_touching(run, op, sp_reg_bit(op->d));
    if (!move || move->op != SP_M_MOV || move->d != op->d ||
        sp_written_between(move, op, sp_reg_bit(move->a)))
        return false;
    op->two_operand = false;
    op->a = move->a;
    op->b = op->b == op->d ? move->a : op->b;
    sp_remove_instr(move);
    return true;
}

// The op stays in its place, so it writes the target early.
static bool fuse_move_behind(sp_peephole *run, sp_instr *op) {
    sp_instr *move = sp_next_touching(run, op, sp_reg_bit(op->d));
    if (!move || move->op != SP_M_MOV || move->a != op->d ||
        sp_next_touching(run, op, sp_reg_bit(move->d)) != move || !sp_last_use(run, move, op->d))
        return false;
    op->two_operand = false;
    op->d = move->d;
    sp_remove_instr(move);
    return true;
}

void sp_run_fuse_op_move(sp_peephole *run, sp_instr *instr) {
    bool only_computes = sp_has_operand(instr, 'd') && !sp_instr_is(instr, SP_I_ACCESSES);
    if (only_computes && sp_dead_after(run, instr, instr->d)) {
        sp_remove_instr(instr);
        sp_peeped(run, DROP_UNREAD, instr);
    } else if (instr->two_operand && has_long_form(instr)) {
        if (fuse_move_ahead(run, instr))
            sp_peeped(run, MOVE_THEN_OP, instr);
        else if (fuse_move_behind(run, instr))
            sp_peeped(run, OP_THEN_MOVE, instr);
    }
}
