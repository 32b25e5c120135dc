// Shrinks a machine function for as long as it keeps its fault.
#ifndef SP_BRIDGE_MACHINE_SHRINK_H
#define SP_BRIDGE_MACHINE_SHRINK_H

#include "core/machine/machine.h"

typedef struct sp_mach_oracle {
    bool (*fails)(void *context, const sp_mach_func *candidate); // which is valid
    void *context;
    double deadline; // a reading of sp_now()
} sp_mach_oracle;

// `func` must have the fault. The result lies in the arena, and borrows the function's names.
sp_mach_func sp_shrink_mach(sp_arena *arena, const sp_mach_func *func,
                            const sp_mach_oracle *oracle);

#endif
