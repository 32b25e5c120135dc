// Replaces a load from a stack slot by a move from the register that was stored there earlier in
// the block. A narrower load must read the register's low bytes, which on a big-endian machine are
// the last that were stored.
#include "core/passes/machine/peephole.h"

enum { FORWARD_REGISTER };
const char *const sp_load_hit_store_rule_names[] = {"forward-register", NULL};

static void forward(sp_peephole *run, const sp_instr *store, sp_instr *load) {
    sp_mach_op op = load->bits == 64 ? SP_M_MOV : load->op == SP_M_LOADS ? SP_M_SEXT : SP_M_ZEXT;
    sp_become_move(load, op, load->bits, load->d, store->b);
    sp_peeped(run, FORWARD_REGISTER, load);
}

void sp_run_load_hit_store(sp_peephole *run, sp_instr *instr) {
    if (instr->op != SP_M_STORE || instr->at.base != SP_NO_REG)
        return;
    sp_transfer_facts store = sp_describe_transfer(run, instr);
    for (sp_instr *next = instr; !run->stopped && (next = sp_next_in_block(run, instr, next));) {
        sp_transfer_facts facts = sp_describe_transfer(run, next);
        if (SP_ASK(&run->rules, hits_store, &store, &facts))
            forward(run, instr, next);
        if (!SP_ASK(&run->rules, store_stays, &store, &facts))
            return;
    }
}
