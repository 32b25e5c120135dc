// Checks and reports the runs of passes that were seen in one run of a compiler.
#ifndef SP_CLI_CC_COMPILATION_H
#define SP_CLI_CC_COMPILATION_H

#include "bridge/compiler.h"
#include "bridge/gaps.h"
#include "cli/common/options.h"

typedef struct sp_compilation {
    const char *program;
    const char *version; // of its LLVM; NULL where that is ours
    sp_words files, outputs;
    const sp_pass_runs *runs;
    sp_asked asked;
    double seconds;      // that the compiler takes unwatched
    bool compiles_again; // after the checks, which then get less time
    // Of a compiler that shows its steps, in the place of the pairs in `runs`. Else NULL.
    const sp_compiler *row;
    const sp_compiled *steps;
} sp_compilation;

static inline bool sp_has_changes(const sp_compilation *compilation) {
    return compilation->steps ? compilation->steps->units.count : compilation->runs->pairs.count;
}

sp_asked sp_asked_by(sp_arena *arena, const sp_options *options);
// Returns whether a refutation fails the build.
bool sp_check_compilation(const sp_options *options, const sp_compilation *compilation);

// The options that every stand-in for a compiler has.
#define SP_BUILD_OPTIONS                                                                           \
    {"passes", "LIST", "memory (the default), all, or function and loop passes by name", 0, 0},    \
        {"keep-going", NULL, "report a refutation, but let the build go on", 0, 0},                \
        {"summary", NULL, "also print what is undecided, and the totals", 0, 0}

#endif
