// How a fuzz target speaks to its engine, its mutator and its campaign. It needs only libc.
#ifndef SP_FUZZ_TARGETS_SIGNALS_H
#define SP_FUZZ_TARGETS_SIGNALS_H

#include "fuzz/campaign/encoding.h"
#include "fuzz/campaign/scoreboard.h"
#include "fuzz/targets/engines.h"

// Of the target's inputs. A target that is not the core's sets it before the first.
extern sp_coding sp_harness_encoding;

// Counts as coverage of its own, besides the edges.
void sp_harness_cover(uint64_t situation);
// The campaign's, or one that nobody reads.
sp_scoreboard *sp_harness_scoreboard(void);
// Whether the program is among the share to prove, which is `percent` unless the environment says.
bool sp_harness_proves(const sp_func *func, double percent);
// Aborts with a line by which ClusterFuzz groups crashes.
_Noreturn void sp_harness_fail(const char *where, const char *what);

#endif
