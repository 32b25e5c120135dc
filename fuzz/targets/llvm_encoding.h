// AFL++'s mutator runs in another process than fuzz_opt, and must read inputs as that does.
#ifndef SP_FUZZ_TARGETS_LLVM_ENCODING_H
#define SP_FUZZ_TARGETS_LLVM_ENCODING_H

#include <string.h>

#include "bridge/llvm/export.h"
#include "bridge/llvm/target/lineups.h"
#include "bridge/llvm/watch/log.h"
#include "fuzz/campaign/encoding.h"
#include "fuzz/campaign/supply.h"

#define SP_LLVM_PREFIX "llvm:"

// The target begins with the prefix, and is not copied.
static inline sp_coding sp_llvm_encoding(const char *target) {
    const char *passes = target + strlen(SP_LLVM_PREFIX);
    return (sp_coding){sp_settings_for(SP_LLVM_NEWEST, passes),
                       strcmp(passes, SP_WATCH_MEMORY) ? NULL : &sp_llvm_memory_lineups};
}

#endif
