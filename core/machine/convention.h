// How an SSA function appears on the machine. `lower` must keep to this, and its checker reads it.
//
// A value is its lanes, each zero-extended in a register. Parameters, arguments and results take
// r0 to r15 and f0 to f7 in order, by the class of each lane. The nth local is the nth shared slot.
// An op that the machine lacks is a call of a routine, whose name says all that the op does. A
// function owes its caller no other register: see SP_CALL_CLOBBERED.
#ifndef SP_CORE_MACHINE_CONVENTION_H
#define SP_CORE_MACHINE_CONVENTION_H

#include "core/ir/cfg.h"
#include "core/machine/machine.h"

// The register of the next lane, which is added to `taken`. SP_NO_REG where none is left.
sp_reg sp_pass_lane(sp_regs *taken, const sp_type *lane);
// A lane's offset in a value that is loaded or stored without a routine.
uint64_t sp_lane_offset(const sp_lane *lane);
// The instruction for an SSA op that takes two integers, or SP_M_NOP.
sp_mach_op sp_arithmetic_for(sp_op op);
// The reverse, for an instruction that is SP_I_ARITHMETIC.
sp_op sp_meaning_of_arithmetic(sp_mach_op op);

static inline bool sp_is_machine_width(uint32_t bits) {
    return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

// Whether the value takes no instruction: a marker, a promise or a memory state.
bool sp_leaves_no_code(const sp_value *value);

typedef struct sp_callee {
    const char *name; // NULL where the op is no call
    uint32_t first;   // the first operand that is passed
} sp_callee;

sp_callee sp_callee_for(sp_arena *arena, const sp_value *value);
bool sp_is_routine(const char *symbol);
// Fails, saying why, where the function has no form on the machine.
bool sp_can_lower(const sp_func *func, const sp_cfg *cfg, sp_error *error);

#endif
