// Says in a few words what a pass did wrong, so that two showings of one fault get one name.
#ifndef SP_BRIDGE_GO_TARGET_CAUSE_H
#define SP_BRIDGE_GO_TARGET_CAUSE_H

#include "bridge/go/dump.h"
#include "verify/concrete/counterexample.h"

typedef struct sp_go_cause {
    const char *words;
    bool is_general;
} sp_go_cause;

// The pair must have been imported.
sp_go_cause sp_go_cause_of(sp_arena *arena, const sp_go_pair *pair, const sp_counterexample *found);
// The kinds of op in the function. Once that is reduced, they tell faults of a general cause apart.
const char *sp_go_setting(sp_arena *arena, const sp_go_pair *pair);
// The compiler's complaint, without its positions and numbers.
const char *sp_go_crash_cause(sp_arena *arena, const char *errors);

#endif
