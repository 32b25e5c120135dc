// What an attempt at a proof has asked, in SMT-LIB, for a second solver.
#ifndef SP_VERIFY_SMT_SCRIPTS_H
#define SP_VERIFY_SMT_SCRIPTS_H

#include "core/base/arena.h"

typedef struct sp_scripts {
    sp_arena *arena;            // for the rest
    SP_VEC(const char *) shown; // the obligations of a proof, each unsatisfiable
    uint32_t goal_count; // the first so many are of goals, and the rest of the folding of terms
    const char *unshown; // without a proof: the last goal that was left open; may be NULL
} sp_scripts;

#endif
