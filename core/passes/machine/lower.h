// What the parts of `lower` share. Every lane is kept zero-extended in its home.
#ifndef SP_CORE_PASSES_MACHINE_LOWER_H
#define SP_CORE_PASSES_MACHINE_LOWER_H

#include "core/passes/machine/allocate.h"

typedef struct sp_lowering {
    sp_arena *arena;
    sp_cfg cfg;
    sp_mach_func *out;
    sp_home **homes;  // by value id
    uint16_t *locals; // their slots, by value id
    uint32_t line;
} sp_lowering;

// lower_values.c
void sp_put(sp_lowering *l, sp_instr instr);
void sp_move_home(sp_lowering *l, sp_home to, sp_home from);
// Puts a lane in this register, of either class.
void sp_fetch_into(sp_lowering *l, sp_reg reg, const sp_value *value, uint32_t lane);
// An integer register that holds the lane: its home, or else the nth scratch register.
sp_reg sp_fetch(sp_lowering *l, const sp_value *value, uint32_t lane, uint32_t scratch);
// Makes `b` the lane: an immediate if it is a constant of at most `room` signed bits.
void sp_fetch_flexible(sp_lowering *l, sp_instr *instr, const sp_value *value, uint32_t lane,
                       uint32_t room);
// Puts a lane in its home, from a register whose upper bits are anything.
void sp_receive(sp_lowering *l, const sp_value *value, uint32_t lane, sp_reg from);
// An op that is neither a phi, a call nor a terminator.
void sp_lower_op(sp_lowering *l, const sp_value *value);

#endif
