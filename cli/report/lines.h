// A finding's file as lines for people to read: the function apart from what it refers to, and
// without comments, metadata and debug information.
#ifndef SP_CLI_REPORT_LINES_H
#define SP_CLI_REPORT_LINES_H

#include "core/base/arena.h"

typedef struct sp_line {
    const char *text;
    uint32_t number;      // in its file; 0 where it is not known
    uint32_t source_line; // by its debug information, or 0
} sp_line;

typedef SP_VEC(sp_line) sp_lines;

typedef struct sp_ir_lines {
    sp_lines function;     // the named one; or, where that is not there, all of them
    sp_lines declarations; // and globals, types and groups of attributes
} sp_ir_lines;

// All of them, as they are. NULL has none.
sp_lines sp_lines_of(sp_arena *arena, const char *text);
// For `.ll`, `.ssa` and `.mach`. Any other text is taken for the function.
sp_ir_lines sp_ir_lines_of(sp_arena *arena, const char *text, const char *function);

#endif
