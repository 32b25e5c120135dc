// How much of the generator and of the target a campaign has reached.
#ifndef SP_FUZZ_CAMPAIGN_REACH_H
#define SP_FUZZ_CAMPAIGN_REACH_H

#include "bridge/core/rewrites.h"
#include "fuzz/generate/generate.h"
#include "results/tally.h"

enum { SP_SITUATION_SLOTS = 1 << 15 };

typedef struct sp_reach {
    sp_gen_stats generator;
    uint64_t rules[SP_RULE_SLOTS];
    bool situations[SP_SITUATION_SLOTS]; // of the core's rules, or another target's changes
} sp_reach;

void sp_reach_add(sp_reach *total, const sp_reach *more);
uint32_t sp_reach_situations(const sp_reach *reach);

// A visitor, whose context is the reach.
sp_rewrite_visitor sp_reach_rewrite;
// For a target that does not name its rewrites. The situation is then the kinds of memory op that
// it added and removed.
void sp_reach_change(sp_reach *reach, const sp_func *before, const sp_func *after);

// Counts as only tested each of the core's rewrites that has no verdict in the tally.
void sp_reach_tally_rest(const sp_reach *reach, sp_tally *tally);

#endif
