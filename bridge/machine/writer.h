// What the generator's shapes are written with. Registers keep to roles, so that most programs are
// defined: r0 to r5 hold data, r8 and r9 data that is soon dead, r20 to r23 pointers, and r24 and
// r25 the counters of loops.
#ifndef SP_BRIDGE_MACHINE_WRITER_H
#define SP_BRIDGE_MACHINE_WRITER_H

#include "bridge/machine/generate.h"

enum { SP_DATA_REGS = 6, SP_FIRST_TEMPORARY = 8, SP_FIRST_POINTER = 20, SP_POINTER_REGS = 4 };

typedef struct sp_mach_writer {
    sp_arena *arena;
    sp_choices *choices;
    sp_mach_func func;
    sp_features features;
    sp_regs live_out;
    uint32_t oddity; // the percentage of near misses
    uint32_t depth;
    bool skipping; // a branch to `skip` is open
    uint32_t skip;
} sp_mach_writer;

#define SP_DRAW(w, ...) SP_ONE_OF((w)->choices, int32_t, __VA_ARGS__)

static inline bool sp_oddly(sp_mach_writer *w) {
    return sp_chance(w->choices, w->oddity);
}

static inline bool sp_half_the_time(sp_mach_writer *w) {
    return sp_chance(w->choices, 50);
}

// An instruction that the machine lacks is left out.
void sp_write_instr(sp_mach_writer *w, sp_instr instr);
sp_reg sp_draw_data(sp_mach_writer *w);
sp_reg sp_draw_temporary(sp_mach_writer *w);
sp_reg sp_draw_pointer(sp_mach_writer *w);
// A float register now and then, and otherwise one for data.
sp_reg sp_draw_either(sp_mach_writer *w);
uint8_t sp_draw_width(sp_mach_writer *w);
int64_t sp_draw_immediate(sp_mach_writer *w);
// Through a pointer or in a slot, with room for `size` bytes.
sp_address sp_draw_address(sp_mach_writer *w, uint32_t size);
// Without slots, through a pointer.
sp_address sp_draw_slot_address(sp_mach_writer *w, uint32_t size);
// Writes the access, with an alignment that it has if pointers are aligned to 8.
void sp_write_access(sp_mach_writer *w, sp_instr access);
// A load into the register, or a store of it.
void sp_write_transfer(sp_mach_writer *w, sp_mach_op op, uint8_t bits, sp_reg reg, sp_address at);
// Not yet written, so that a shape can change it.
sp_instr sp_draw_arithmetic(sp_mach_writer *w, sp_reg target);
void sp_write_definition(sp_mach_writer *w, sp_reg reg);
void sp_write_use(sp_mach_writer *w, sp_reg reg);
// Between the parts of a shape: nothing, something harmless, or something that involves one of the
// two registers. It is also where a branch over the first part comes in.
void sp_write_gap(sp_mach_writer *w, sp_reg one, sp_reg other);

typedef struct sp_mach_shape {
    const char *pass; // that rewrites it
    void (*write)(sp_mach_writer *w);
} sp_mach_shape;

// Ended by a NULL pass.
extern const sp_mach_shape sp_mach_shapes[];

#endif
