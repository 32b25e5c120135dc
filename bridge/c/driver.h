// The code that calls one part's function on numbered inputs, and prints what it did.
#ifndef SP_BRIDGE_C_DRIVER_H
#define SP_BRIDGE_C_DRIVER_H

#include "bridge/c/part.h"
#include "bridge/c/program.h"

// It defines `int main$(void)`.
const char *sp_c_driver(sp_arena *arena, const sp_c_program *program, const sp_c_part *part);

#endif
