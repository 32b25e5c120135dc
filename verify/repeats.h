// The provers take an opaque op for a function of its operands. Some are not: they may pick the
// sign of a zero, a rounding or the bits of a NaN anew each time.
#ifndef SP_VERIFY_REPEATS_H
#define SP_VERIFY_REPEATS_H

#include "core/ir/ir.h"

// The name of such an op that after has more often or deeper in loops than before, or NULL.
const char *sp_repeated_choice(const sp_func *before, const sp_func *after, sp_loosenesses granted);
// Where after has two such ops of one name, gives clones in which each of after's is a function of
// its own, which it shares with the ops of before that it seems to stand for. Else returns false.
bool sp_separate_choices(const sp_func *before, const sp_func *after, sp_loosenesses granted,
                         sp_func *clones[2]);

#endif
