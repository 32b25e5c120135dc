// Narrow arithmetic and loads leave their register extended. A later extension of it in the block
// that would change nothing becomes a plain move, or goes.
#include "core/passes/machine/peephole.h"

enum { ALREADY_EXTENDED };
const char *const sp_zext_elim_rule_names[] = {"already-extended", NULL};

// The result is zero from this bit up.
static uint32_t zero_from(const sp_instr *instr) {
    if (instr->op == SP_M_SET)
        return 1;
    bool zeroes = sp_instr_is(instr, SP_I_ARITHMETIC) || instr->op == SP_M_BSWAP ||
                  instr->op == SP_M_ZEXT || instr->op == SP_M_LOAD;
    return zeroes ? instr->bits : 64;
}

// The result is the sign extension of this many bits.
static uint32_t signed_in(const sp_instr *instr) {
    return instr->op == SP_M_SEXT || instr->op == SP_M_LOADS ? instr->bits : zero_from(instr) + 1;
}

void sp_run_zext_elim(sp_peephole *run, sp_instr *instr) {
    if (instr->op != SP_M_ZEXT && instr->op != SP_M_SEXT)
        return;
    sp_instr *writer = sp_previous_in_block(run, instr, instr);
    while (writer && !sp_writes_reg(writer, instr->a))
        writer = sp_previous_in_block(run, instr, writer);
    if (!writer || writer->d != instr->a ||
        (instr->op == SP_M_ZEXT ? zero_from(writer) : signed_in(writer)) > instr->bits)
        return;
    sp_become_move(instr, SP_M_MOV, 0, instr->d, instr->a);
    sp_peeped(run, ALREADY_EXTENDED, instr);
}
