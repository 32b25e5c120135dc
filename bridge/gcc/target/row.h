// What a build with GCC shares with the target `gcc`.
#ifndef SP_BRIDGE_GCC_TARGET_ROW_H
#define SP_BRIDGE_GCC_TARGET_ROW_H

#include "bridge/compiler.h"
#include "bridge/gcc/dump.h"

// Takes over the file that the plugin has written, and lists its runs as units.
sp_gcc_log sp_gcc_add_units(sp_compiled *made, FILE *log);

#endif
