// Lifts machine code to the SSA IR, through which it is checked.
//
// Memory is one object, and an address is an offset into it. Registers become values, and so does
// each 8-byte cell of the private slots, which nothing else can reach. A callee is given the
// memory, the list of registers as a number, and those registers; it returns all that it may
// change. A return gives the list, and the registers in it.
#ifndef SP_VERIFY_MACHINE_LIFT_H
#define SP_VERIFY_MACHINE_LIFT_H

#include "core/ir/ir.h"
#include "core/machine/machine.h"

// The parameters: the memory, the shared slots' address, the registers, and then the cells.
enum {
    SP_LIFTED_MEMORY,
    SP_LIFTED_FRAME,
    SP_LIFTED_REGS,
    SP_LIFTED_CELLS = SP_LIFTED_REGS + SP_REGS
};
// The operands of a call.
enum { SP_LIFTED_LIST = 2, SP_LIFTED_ARGS };

// Functions that are to be compared go in one of these. Free it with sp_module_free.
sp_module *sp_lifting_module(bool big_endian);
// Adds a valid function under a new name. Returns NULL where it has too many blocks and slots.
// The result is valid once sp_thread_memory has run on it.
sp_func *sp_lift(sp_module *module, const char *name, const sp_mach_func *func);

// A register's lane in a call's result.
static inline uint32_t sp_result_lane(sp_reg reg) {
    return (uint32_t)__builtin_popcountll(SP_CALL_CLOBBERED & (sp_reg_bit(reg) - 1));
}

#endif
