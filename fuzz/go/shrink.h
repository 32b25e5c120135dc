// Shrinks Go source by its lines: it takes out runs of statements and declarations, and opens up
// blocks. It knows only brackets, and leaves all else to the compiler.
#ifndef SP_FUZZ_GO_SHRINK_H
#define SP_FUZZ_GO_SHRINK_H

#include <stdbool.h>

#include "core/base/arena.h"

typedef struct sp_go_shrinking {
    // Whether the candidate still has the fault. Where it does not compile for a declaration that
    // is now unused, this may set `unused_line`, counted from 1, and that line goes too.
    bool (*keeps)(void *context, const char *text, uint32_t *unused_line);
    void *context;
    double deadline;
    bool finished; // set where it ended before the deadline
} sp_go_shrinking;

const char *sp_go_shrink(sp_arena *arena, const char *text, sp_go_shrinking *job);

#endif
