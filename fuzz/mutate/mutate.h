// Mutation and crossover on the IR. A valid function stays valid and keeps its signature.
#ifndef SP_FUZZ_MUTATE_MUTATE_H
#define SP_FUZZ_MUTATE_MUTATE_H

#include "fuzz/generate/generate.h"

typedef enum sp_mutation_kind {
    SP_MUTATE_REWRITE = 1 << 0,  // what a wrong optimization might do; some turn out right
    SP_MUTATE_HARMLESS = 1 << 1, // the mutant always refines the original
    SP_MUTATE_GROW = 1 << 2,     // adds code
    SP_MUTATE_ANY = SP_MUTATE_REWRITE | SP_MUTATE_HARMLESS | SP_MUTATE_GROW,
} sp_mutation_kind;

// Applies one mutation of the given kinds to a listed function or a clone. Returns its name, or
// NULL if none applied. Of the settings, only `llvm_version`, `banned`, `no_poison_constants` and
// for LLVM `aim` count.
const char *sp_mutate(sp_func *func, uint32_t kinds, const sp_gen_settings *settings,
                      sp_choices *choices);
// Copies a run of the donor's memory ops into `func`, onto the values that it has there. The donor
// may be of another module, and is not referred to afterwards. False if nothing fitted.
bool sp_crossover(sp_func *func, const sp_func *donor, sp_choices *choices);

// NULL past the last mutation.
const char *sp_mutation_name(uint32_t index);

#endif
