// Random pairs of functions for testing the checkers against each other, and what each says of one.
#ifndef SP_TESTS_SUPPORT_PAIRS_H
#define SP_TESTS_SUPPORT_PAIRS_H

#include <stdio.h>

#include "bridge/target.h"
#include "fuzz/mutate/mutate.h"
#include "verify/concrete/concrete.h"
#include "verify/smt/solver.h"

typedef struct pair_source {
    sp_gen_settings settings;
    uint64_t seed;
    sp_pipeline *pipelines[SP_MAX_PASSES]; // one for each pass
    sp_target *llvm;                       // may be NULL
} pair_source;

// *After* is a mutant of *before*, the output of a pass, or a mutant of that.
typedef struct pair {
    sp_func *before, *after; // clones
    sp_module *module;
    sp_program *programs[2]; // own the modules of a pair from LLVM
    bool right;              // after is known to refine before
    char origin[128];        // the passes and mutations that made it
} pair;

// With `use_llvm`, and where it is built in, some pairs come from LLVM's passes.
pair_source open_pairs(sp_gen_settings settings, uint64_t seed, bool use_llvm);
void close_pairs(pair_source *source);
pair make_pair(const pair_source *source, uint64_t index);
void free_pair(pair *made);
bool has_loop(const sp_func *func);
// As one file with `src` and `tgt`, where the two share a module.
void print_pair(FILE *out, const pair *made);

typedef struct judges {
    sp_solver *solver;
    sp_runner *runner;
    double timeout;
    bool thorough; // the prover tries its slow ways too, and the solver is asked for a model
} judges;

// Three that are independent: the prover's, the runs' and a model's.
typedef struct opinions {
    bool proved, runs_refute, model_refutes, before_defined;
    char reason[256];     // where there is no proof
    char difference[256]; // of whichever refutes
} opinions;

judges new_judges(double timeout, bool thorough);
void free_judges(judges *with);
opinions judge_pair(const judges *with, const pair *made);
bool any_refutes(const opinions *said);
// Whether one proves and another refutes, or a right pair is refuted.
bool contradictory(const pair *made, const opinions *said);

// Removes what it can from both functions, for as long as `holds`. Only for pairs of one module.
void shrink_pair(pair *made, bool (*holds)(void *context, const pair *candidate), void *context);

#endif
