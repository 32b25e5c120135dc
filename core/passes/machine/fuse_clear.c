// Joins zero stores and clears that touch or overlap, in either order, into one block clear. The
// later one moves up to the earlier, past instructions that leave memory and the base alone.
#include "core/passes/machine/peephole.h"

enum { JOIN_CLEARS, DROP_INSIDE, XOR_SELF };
const char *const sp_fuse_clear_rule_names[] = {"join-clears", "drop-inside", "xor-self", NULL};

static void clear_by_xor(sp_peephole *run, sp_instr *instr) {
    if (instr->op != SP_M_XORBLOCK || run->stopped)
        return;
    sp_transfer_facts facts = sp_describe_transfer(run, instr);
    if (!SP_ASK(&run->rules, xors_itself, &facts))
        return;
    facts.kind = SP_IS_ZEROING;
    sp_become_transfer(run, instr, &facts);
    sp_peeped(run, XOR_SELF, instr);
}

void sp_run_fuse_clear(sp_peephole *run, sp_instr *instr) {
    clear_by_xor(run, instr);
    sp_transfer_facts first = sp_describe_transfer(run, instr);
    if (first.kind != SP_IS_ZEROING)
        return;
    for (sp_instr *next = instr; (next = sp_next_in_block(run, instr, next));) {
        clear_by_xor(run, next);
        if (run->stopped)
            return;
        sp_transfer_facts second = sp_describe_transfer(run, next);
        if (SP_ASK(&run->rules, drop_inside, &first, &second)) {
            sp_remove_instr(next);
            sp_peeped(run, DROP_INSIDE, next);
        } else if (SP_ASK(&run->rules, join_clears, &first, &second)) {
            SP_ASK_RECORD(&first, &run->rules, joined_clear, &first, &second);
            sp_become_transfer(run, instr, &first);
            sp_remove_instr(next);
            sp_peeped(run, JOIN_CLEARS, next);
        } else if (!SP_ASK(&run->rules, clear_passes, &first, &second)) {
            return;
        }
    }
}
