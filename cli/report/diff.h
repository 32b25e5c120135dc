// Lines up the two versions of a function, for showing them side by side.
#ifndef SP_CLI_REPORT_DIFF_H
#define SP_CLI_REPORT_DIFF_H

#include <stdbool.h>

#include "core/base/arena.h"

typedef struct sp_diff_line {
    const char *text; // NULL where this side has no line
    uint32_t number;  // in its file; 0 where it is not known
} sp_diff_line;

typedef struct sp_diff_row {
    sp_diff_line sides[2];
    bool changed;
} sp_diff_row;

typedef SP_VEC(sp_diff_row) sp_diff;

// Of a file that defines several functions, only the named one is taken. With no `after`, the rows
// are those of `before` alone.
sp_diff sp_diff_texts(sp_arena *arena, const char *before, const char *after, const char *function);

#endif
