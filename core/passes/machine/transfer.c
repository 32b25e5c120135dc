// Between instructions and the records that the proved rules speak of.
#include "core/passes/machine/peephole.h"

static uint64_t kind_of(const sp_instr *instr) {
    switch (instr->op) {
    case SP_M_LOAD:
    case SP_M_LOADS:
    case SP_M_LOADM:
        return SP_IS_LOADING;
    case SP_M_STORE:
        return instr->b != SP_NO_REG ? SP_IS_STORING
               : instr->immediate    ? SP_IS_WRITING
                                     : SP_IS_ZEROING;
    case SP_M_STOREM:
        return SP_IS_STORING;
    case SP_M_CLEAR:
        return SP_IS_ZEROING;
    case SP_M_XORBLOCK:
        return SP_IS_XORING;
    case SP_M_CALL:
        return SP_IS_CALLING;
    default:
        return SP_IS_COMPUTING;
    }
}

static sp_spot_facts spot_of(const sp_mach_func *func, sp_address address) {
    sp_spot_facts spot = {.base = address.base, .offset = (uint64_t)sp_displacement(func, address)};
    if (address.base == SP_NO_REG) {
        spot.base = func->slots.at[address.slot].shared ? SP_IS_SHARED_FRAME : SP_IS_PRIVATE_FRAME;
        spot.slot = address.slot;
    }
    return spot;
}

sp_transfer_facts sp_describe_transfer(const sp_peephole *run, const sp_instr *instr) {
    sp_transfer_facts facts = {.kind = kind_of(instr), .writes = sp_regs_written(instr)};
    if (!sp_instr_is(instr, SP_I_ACCESSES))
        return facts;
    facts.at = spot_of(run->func, instr->at);
    if (instr->op == SP_M_XORBLOCK)
        facts.from = spot_of(run->func, instr->from);
    facts.size = sp_access_size(instr);
    facts.align = instr->align ? instr->align : 1;
    facts.steps = instr->at.stepping != SP_NO_STEP;
    if (facts.kind == SP_IS_LOADING || facts.kind == SP_IS_STORING) {
        facts.reg = instr->op == SP_M_STORE ? instr->b : instr->d;
        facts.each = instr->bits / 8U;
        facts.count = facts.size / facts.each;
        facts.by_sign = instr->op == SP_M_LOADS;
    }
    return facts;
}

void sp_become_transfer(const sp_peephole *run, sp_instr *instr, const sp_transfer_facts *facts) {
    bool clears = facts->kind == SP_IS_ZEROING;
    sp_address at = {.base = facts->at.base < SP_REGS ? (sp_reg)facts->at.base : SP_NO_REG,
                     .slot = (uint16_t)facts->at.slot};
    at.displacement = (int32_t)((int64_t)facts->at.offset - sp_displacement(run->func, at));
    *instr = (sp_instr){.op = clears                         ? SP_M_CLEAR
                              : facts->kind == SP_IS_LOADING ? SP_M_LOADM
                                                             : SP_M_STOREM,
                        .bits = (uint8_t)(8 * facts->each),
                        .d = (sp_reg)facts->reg,
                        .at = at,
                        .count = (uint32_t)(clears ? facts->size : facts->count),
                        .align = (uint32_t)facts->align,
                        .line = instr->line};
}
