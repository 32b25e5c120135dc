// Random machine functions: valid, mostly defined, and dense in what the peepholes look for and in
// what they must leave alone. It needs only libc.
#ifndef SP_BRIDGE_MACHINE_GENERATE_H
#define SP_BRIDGE_MACHINE_GENERATE_H

#include "core/machine/machine.h"
#include "fuzz/generate/generate.h"

// Of the settings, it heeds `size`, which counts instructions, `aim`, and the features BRANCHES,
// LOOPS, CALLS, LOCALS, FLOATS and ALIGNMENT. The function lies in the arena.
sp_mach_func sp_gen_mach_func(sp_arena *arena, const char *name, bool big_endian,
                              const sp_gen_settings *settings, sp_choices *choices);
bool sp_gen_mach_order(const sp_gen_settings *settings, sp_choices *choices);
// As sp_gen_func, but it draws again, a few times, until `lower` can take the function.
sp_func *sp_gen_lowerable(sp_module *module, const char *name, const sp_gen_settings *settings,
                          sp_choices *choices);

#endif
