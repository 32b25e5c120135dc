// What can be told of the tool that runs `cc`.
#ifndef SP_CLI_CC_CALLER_H
#define SP_CLI_CC_CALLER_H

#include "bridge/clang/arguments.h"
#include "cli/common/options.h"

// Whether a configure script, CMake or Meson is trying the compiler out. They take any word on
// standard error for a failure, and show it to nobody.
bool sp_is_probe(sp_arena *arena, const sp_clang_arguments *arguments);
// Whether the option's value came from a variable, and so holds for a whole build.
bool sp_is_from_environment(const sp_options *options, const char *name);
bool sp_is_under_build_tool(void);
// Whether the tools that have handed down this setting, NAME=VALUE, have left the folder in which
// the user gave it.
bool sp_build_has_moved(sp_arena *arena, const char *setting);

#endif
