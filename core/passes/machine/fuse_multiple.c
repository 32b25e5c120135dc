// Joins neighbouring loads, or stores, of consecutive registers at consecutive addresses into a
// load- or store-multiple. The addresses may rise or fall.
#include "core/passes/machine/peephole.h"

enum { JOIN_LOADS, JOIN_STORES };
const char *const sp_fuse_multiple_rule_names[] = {"join-loads", "join-stores", NULL};

void sp_run_fuse_multiple(sp_peephole *run, sp_instr *instr) {
    if (!sp_instr_is(instr, SP_I_ACCESSES))
        return;
    for (sp_instr *next; !run->stopped && (next = sp_next_in_block(run, instr, instr));) {
        sp_transfer_facts first = sp_describe_transfer(run, instr);
        sp_transfer_facts second = sp_describe_transfer(run, next);
        bool loads = SP_ASK(&run->rules, join_loads, &first, &second);
        if (!loads && !SP_ASK(&run->rules, join_stores, &first, &second))
            return;
        SP_ASK_RECORD(&first, &run->rules, joined_multiple, &first, &second);
        sp_become_transfer(run, instr, &first);
        sp_remove_instr(next);
        sp_peeped(run, loads ? JOIN_LOADS : JOIN_STORES, next);
    }
}
