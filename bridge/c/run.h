// Shows a fault of a C compiler by running: a program is built with and without optimization.
#ifndef SP_BRIDGE_C_RUN_H
#define SP_BRIDGE_C_RUN_H

#include "bridge/steps.h"
#include "bridge/system/child.h"

// A driver that takes GCC's options.
typedef struct sp_c_compiler {
    const char *program;
    const char *const *flags; // such as -O2. The plain build has -O0 after them
    uint32_t flag_count;
} sp_c_compiler;

// The target's own program, or else `usual`, at -O2 and with the target's arguments.
sp_c_compiler sp_c_compiler_for(sp_arena *arena, const sp_target_spec *spec, const char *usual);

// Compiles `text` as if it were what `file` holds, and drops the output.
sp_child_result sp_c_compile_as(sp_arena *arena, const sp_c_compiler *compiler, sp_words more,
                                const char *file, const char *text);

// The command that compiles standard input, with more options after the flags. It ends with NULL.
sp_words sp_c_command(sp_arena *arena, const sp_c_compiler *compiler, sp_words more);

// Compares what the two builds of a program with `main` print, and how they end. Where they differ
// it is run under UBSan and ASan as well, if this compiler or `cc` has those, and a report of
// theirs is an obstacle.
sp_shown_run sp_c_run_both(sp_arena *arena, const sp_c_compiler *compiler, const char *text);

// A row's `complete`: turns a reduced part, and the part that it came from, into programs whose
// `main` makes one call. That is on the first input that shows the fault, if any does.
void sp_c_complete(sp_arena *arena, const sp_c_compiler *compiler, const char **reduced,
                   const char **input);

#endif
