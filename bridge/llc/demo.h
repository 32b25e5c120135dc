#ifndef SP_BRIDGE_LLC_DEMO_H
#define SP_BRIDGE_LLC_DEMO_H

#include "bridge/demo.h"

void sp_llc_demonstrate(sp_demo *demo);

#endif
