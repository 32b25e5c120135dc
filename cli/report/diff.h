// Lines up the two versions of a function, for showing them side by side.
#ifndef SP_CLI_REPORT_DIFF_H
#define SP_CLI_REPORT_DIFF_H

#include <stdbool.h>

#include "cli/report/lines.h"

typedef struct sp_diff_row {
    sp_line sides[2]; // the text is NULL where a side has no line
    bool changed;
} sp_diff_row;

typedef SP_VEC(sp_diff_row) sp_diff;

sp_diff sp_diff_lines(sp_arena *arena, sp_lines before, sp_lines after);

#endif
