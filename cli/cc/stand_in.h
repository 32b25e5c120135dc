// Stands in for a C compiler's driver: compiles as that would, and then has its passes checked.
#ifndef SP_CLI_CC_STAND_IN_H
#define SP_CLI_CC_STAND_IN_H

#include "bridge/clang/arguments.h"
#include "cli/cc/compilation.h"
#include "cli/command.h"

typedef struct sp_stand_in {
    sp_arena arena;
    const sp_options *options;
    sp_clang_arguments arguments;
    bool is_probe; // of a configure script, which is to hear nothing from us
    const char *program;
    int status; // as from wait
    sp_compilation seen;
    void *own;
} sp_stand_in;

// What differs between compilers.
typedef struct sp_driver {
    bool (*prepare)(sp_stand_in *it, sp_error *error);
    // Sets `program`, `status`, and the `runs`, `seconds` and `version` of what is `seen`.
    bool (*compile)(sp_stand_in *it, sp_error *error);
    // Once that has succeeded. Fails where an option has turned out to name nothing.
    bool (*find_gaps)(sp_stand_in *it, sp_error *error);
    void (*before_checks)(sp_stand_in *it); // may be NULL
} sp_driver;

sp_exit sp_stand_in_for(const sp_driver *driver, const sp_options *options, void *own);
// All of `gcc` and `g++`, with this driver or by default that of the name.
sp_exit sp_stand_in_for_gcc(const sp_options *options, const char *program, bool is_cxx);

#define SP_GCC_OPTION {"gcc", "PATH", "compile with this GCC", 0, 0}

// The members of such a command.
#define SP_STAND_IN(own_options, main)                                                             \
    .usage = "ARGS...", .options = (own_options), .common = SP_USES_ALL & ~SP_USES_TARGET,         \
    .max_operands = UINT32_MAX, .passes_on = true, .is_compiler = true, .run = (main)

#endif
