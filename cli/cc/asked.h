// Holds what a compilation was asked to check against what could be seen of it.
#ifndef SP_CLI_CC_ASKED_H
#define SP_CLI_CC_ASKED_H

#include "bridge/clang/compile.h"
#include "bridge/rust/rustc.h"
#include "cli/common/options.h"

// Something that was asked for, and that no check covers.
typedef struct sp_gap {
    const char *function; // SP_WHOLE_UNIT where it is no one function
    const char *reason;
} sp_gap;

typedef SP_VEC(sp_gap) sp_gaps;

// Before Clang runs: fails on a name in --passes that is no pass.
bool sp_are_known_passes(sp_arena *arena, const sp_options *options, sp_error *error);
// After it has succeeded. Fails where --passes or --function has turned out to name nothing.
bool sp_find_gaps(sp_arena *arena, const sp_options *options, const sp_clang_arguments *arguments,
                  const sp_clang_result *result, sp_gaps *gaps, sp_error *error);
bool sp_find_gcc_gaps(sp_arena *arena, const sp_options *options,
                      const sp_clang_arguments *arguments, const sp_pass_runs *runs, sp_gaps *gaps,
                      sp_error *error);
bool sp_find_rustc_gaps(sp_arena *arena, const sp_options *options, const sp_rustc *rustc,
                        sp_gaps *gaps, sp_error *error);

#endif
