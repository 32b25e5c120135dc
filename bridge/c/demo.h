// How a finding in C is shown with the stock compiler alone.
#ifndef SP_BRIDGE_C_DEMO_H
#define SP_BRIDGE_C_DEMO_H

#include "bridge/c/run.h"
#include "bridge/demo.h"

// Fills in the commands, which compare the compiler's flags with -O0. The script calls it $CC.
void sp_c_demonstrate(sp_demo *demo, const sp_c_compiler *compiler);

#endif
