// Holds what a compilation was asked to check against what could be seen of it.
#ifndef SP_BRIDGE_GAPS_H
#define SP_BRIDGE_GAPS_H

#include "bridge/llvm/watch/runs.h"
#include "core/base/error.h"

// Something that was asked for, and that no check covers.
typedef struct sp_gap {
    const char *function; // NULL where it is no one function
    const char *reason;
} sp_gap;

typedef SP_VEC(sp_gap) sp_gaps;

typedef struct sp_asked {
    sp_arena *arena;
    const char *passes, *function; // as the options give them; either may be NULL
    bool is_one_of_many;           // so another file of the build may have that function
    sp_gaps gaps;
} sp_asked;

// One that is about no single function.
__attribute__((format(printf, 2, 3))) void sp_add_gap(sp_asked *asked, const char *format, ...);
// The passes that were named, and not seen to run.
sp_words sp_unseen_passes(const sp_asked *asked, const sp_pass_runs *runs);
// Fails where `function` has turned out to name nothing.
bool sp_find_missing_function(sp_asked *asked, const sp_pass_runs *runs, sp_error *error);

#endif
