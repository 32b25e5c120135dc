// Where `mov to, from` is the last use of `from`, computes the value in `to` from the start, and
// drops the move. The start is the instruction in this block that writes all of `from` afresh.
#include "core/passes/machine/peephole.h"

enum { RENAME_BACKWARDS };
const char *const sp_subprop_rule_names[] = {"rename-backwards", NULL};

// Calls, ranges and incremented bases name their registers in ways that cannot be changed alone.
static bool can_rename(const sp_instr *instr, sp_reg from) {
    return !sp_touches_reg(instr, from) ||
           (instr->op != SP_M_CALL && !sp_has_operand(instr, 'g') && !instr->at.stepping);
}

static bool defines_afresh(const sp_instr *instr, sp_reg reg) {
    return sp_writes_reg(instr, reg) && !instr->two_operand;
}

static sp_instr *find_start(const sp_peephole *run, sp_instr *move) {
    for (sp_instr *at = move; (at = sp_previous_in_block(run, move, at));) {
        if (!can_rename(at, move->a))
            return NULL;
        if (defines_afresh(at, move->a))
            return at;
        if (sp_touches_reg(at, move->d))
            return NULL;
    }
    return NULL;
}

static void rename_register(sp_instr *instr, sp_reg from, sp_reg to) {
    sp_reg *reads[SP_MAX_FREE_READS];
    for (uint32_t i = sp_free_reads(instr, reads); i--;)
        *reads[i] = *reads[i] == from ? to : *reads[i];
    if (instr->two_operand && instr->d == from)
        instr->d = instr->a = to;
}

void sp_run_subprop(sp_peephole *run, sp_instr *instr) {
    bool is_plain_move = instr->op == SP_M_MOV;
    sp_instr *start = is_plain_move && instr->d != instr->a ? find_start(run, instr) : NULL;
    if (!start || !sp_dead_after(run, instr, instr->a))
        return;
    start->d = instr->d;
    for (sp_instr *between = start + 1; between < instr; between++)
        rename_register(between, instr->a, instr->d);
    sp_remove_instr(instr);
    sp_peeped(run, RENAME_BACKWARDS, instr);
}
