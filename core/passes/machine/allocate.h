// The register allocator: a linear scan, which gives each lane of each value one home for its whole
// life. Constants, symbols and the addresses of locals get none, and are made again at each use.
#ifndef SP_CORE_PASSES_MACHINE_ALLOCATE_H
#define SP_CORE_PASSES_MACHINE_ALLOCATE_H

#include "core/machine/convention.h"

// Values live in r16 to r27 and f8 to f14, which calls keep. These are for moments.
enum { SP_SCRATCH = 28, SP_SCRATCH_COUNT = 4, SP_FLOAT_SCRATCH = SP_REGS - 1 };

typedef struct sp_home {
    sp_reg reg;    // SP_NO_REG for a slot
    uint16_t slot; // private, of 8 bytes
} sp_home;

bool sp_is_remade(const sp_value *value);
// The pointer that an access names, without a constant that fits in its displacement.
const sp_value *sp_pointer_named(const sp_value *access, int32_t *displacement);
// The homes of each value's lanes, by its id. Adds the slots to `lowered`.
sp_home **sp_allocate(sp_arena *arena, const sp_func *func, const sp_cfg *cfg,
                      sp_mach_func *lowered);

#endif
