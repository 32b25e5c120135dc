// Judges a function of one program against its namesake or twin in another: two files that were
// given, a filter's input and output, or the two sides of a pass's run.
#ifndef SP_BRIDGE_PAIRS_PAIRS_H
#define SP_BRIDGE_PAIRS_PAIRS_H

#include "bridge/compiler.h"

// Its caller fills in the first part, and owns what that points to.
typedef struct sp_pair_files {
    sp_program *before, *after; // NULL where there is none, as after a crash
    bool sees_callees;          // the optimizer may have looked into the bodies of callees
    const sp_target *target;    // that has made `after`; may be NULL
    const sp_target_step *step; // of it, or of the compiler that a build ran; may be NULL
    sp_loosenesses granted;     // beyond those of after's own language

    const sp_func *shown[2]; // the functions that the last result is about
    sp_arena arena;
    const struct sp_llvm_outline *outlines[2];
    sp_program *fixed[2]; // the last that scalable.h has made
} sp_pair_files;

typedef struct sp_func_pair {
    const sp_func *before, *after;
    const char *obstacle; // why the two cannot be compared, or NULL
    sp_pair_files *files;
} sp_func_pair;

// With the function of this name in the files' `after`.
sp_func_pair sp_pair_with(sp_arena *arena, sp_pair_files *files, const sp_func *before,
                          const char *name);
// Its counterexample lasts until the next call with these files.
sp_judged sp_judge_in_files(const sp_func_pair *pair, const sp_judging *judging);
// Frees what judging has added to them.
void sp_pair_files_free(sp_pair_files *files);
// Makes it a unit, for sp_check_units.
void sp_add_pair(sp_compiled *made, sp_func_pair pair);

// NULL where the program is, or lacks the function.
const sp_func *sp_func_in(sp_program *program, bool bodies_used, const char *name);
// Whether the input of a refutation shows its harm on this pair too. Either function may be NULL.
bool sp_replays(const sp_func *before, const sp_func *after, const sp_result *result);
// Whether the pair is the same only because passes leave it alone, as after `clang -O0`.
bool sp_is_skipped_as_optnone(sp_func_pair pair);
#define SP_OPTNONE_CLAUSE "an optnone function, which LLVM's passes skip"

#endif
