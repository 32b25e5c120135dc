// A target such as `llvm:memory` stands for many pipelines in a campaign. Each has a number.
#ifndef SP_BRIDGE_LINEUP_H
#define SP_BRIDGE_LINEUP_H

#include <stdint.h>

typedef struct sp_lineup {
    char target[1024]; // opens it; empty for the target as `check` runs it
    char aim[128];     // the passes that its programs are to set off
    uint32_t size;     // of those programs, in memory ops
} sp_lineup;

typedef struct sp_lineups {
    // The same for the same number and major version.
    sp_lineup (*numbered)(uint64_t number, uint32_t version);
    // 0 is the target as `check` runs it. The numbers from 1 to this are each pass alone, or the
    // same as 0 in a version without that pass.
    uint32_t pass_count;
} sp_lineups;

#endif
