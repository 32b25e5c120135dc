// Random inputs for machine code: pointers that overlap, and numbers at the edges of each width.
#include "core/base/random.h"
#include "verify/machine/interpret.h"

sp_regs sp_pointer_regs(const sp_mach_func *func) {
    sp_regs pointers = 0;
    for (uint32_t i = func->code.count; i--;) {
        const sp_instr *instr = &func->code.at[i];
        if (sp_instr_is(instr, SP_I_ACCESSES))
            pointers |= sp_reg_bit(instr->at.base);
        if (instr->op == SP_M_XORBLOCK)
            pointers |= sp_reg_bit(instr->from.base);
        if (!(pointers & sp_reg_bit(instr->d)))
            continue;
        if (instr->op == SP_M_MOV || instr->op == SP_M_ADD || instr->op == SP_M_SUB)
            pointers |= sp_reg_bit(instr->a);
        else if (instr->op == SP_M_LEA)
            pointers |= sp_reg_bit(instr->at.base);
    }
    // So is the bound of a loop over memory.
    for (const sp_instr *in = func->code.at; in < func->code.at + func->code.count; in++)
        if (in->op == SP_M_BRANCH && in->b != SP_NO_REG &&
            (pointers & (sp_reg_bit(in->a) | sp_reg_bit(in->b))))
            pointers |= sp_reg_bit(in->a) | sp_reg_bit(in->b);
    return pointers;
}

static uint64_t draw_pointer(sp_random *random) {
    uint32_t kind = sp_random_below(random, 32);
    uint64_t buffer = kind < 16   ? SP_FIRST_BUFFER
                      : kind < 20 ? SP_SHARED_FRAME
                                  : SP_FIRST_BUFFER * (2 + sp_random_below(random, 4));
    return buffer + (kind == 0   ? sp_random_below(random, 16)
                     : kind & 1U ? 8 * sp_random_below(random, 4)
                                 : 0);
}

static uint64_t draw_number(sp_random *random) {
    switch (sp_random_below(random, 8)) {
    case 0:
    case 1:
        return sp_random_below(random, 4);
    case 2:
        return ((uint64_t)1 << ((8U << sp_random_below(random, 4)) - 1)) -
               sp_random_below(random, 2);
    case 3:
        return -(uint64_t)sp_random_below(random, 3);
    default:
        return sp_random_next(random);
    }
}

sp_mach_input sp_draw_mach_input(sp_regs pointers, uint64_t seed) {
    sp_random random = {seed};
    sp_mach_input input = {.memory_seed = sp_random_next(&random) >> 32,
                           .callee_seed = sp_random_next(&random) >> 32};
    bool all_small = sp_random_percent(&random, 10);
    for (sp_reg reg = 0; reg < (sp_reg)SP_REGS; reg++)
        input.regs[reg] = pointers & sp_reg_bit(reg) ? draw_pointer(&random)
                          : all_small                ? sp_random_below(&random, 9)
                                                     : draw_number(&random);
    return input;
}

// One seed in four fills memory with pointers, for code that follows them.
uint64_t sp_drawn_word(uint64_t memory_seed, uint64_t address) {
    sp_random random = {sp_hash_mix(memory_seed, address)};
    return !memory_seed ? 0 : memory_seed % 4 ? sp_random_next(&random) : draw_pointer(&random);
}
