// The provers take an opaque op for a function of its operands. But one with `nsz` or a flag like
// it may give another result each time, so computing it again is not the same as using it again.
#ifndef SP_VERIFY_REPEATS_H
#define SP_VERIFY_REPEATS_H

#include "core/ir/ir.h"

// The name of such an op that after has in more places than before, or deeper in loops, or NULL.
const char *sp_repeated_choice(const sp_func *before, const sp_func *after);

#endif
