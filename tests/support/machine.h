// What the tests and the benchmark of the register machine share: second opinions on the lifting
// and on the prover.
#ifndef SP_TESTS_SUPPORT_MACHINE_H
#define SP_TESTS_SUPPORT_MACHINE_H

#include "bridge/machine/inputs.h"
#include "verify/concrete/concrete.h"

typedef struct agreement {
    uint64_t returned, undefined, too_long; // runs on which the two agree, or that were cut short
    uint64_t disagreed;
} agreement;

// Runs a generated function on the direct interpreter, and its lifting on the SSA interpreter.
// Prints the function if the two disagree.
void compare_interpreters(sp_runner *runner, uint64_t index, bool big_endian, agreement *counts);

typedef struct mutants {
    uint64_t verdicts[SP_VERDICTS];
    uint64_t wrong_proofs; // that runs then refute
} mutants;

typedef struct machine_bench {
    const sp_mach_pipeline *pipeline;
    sp_mach_checker checker;
} machine_bench;

// Damages one instruction of what the pipeline's first step makes of a generated function, and asks
// the prover with no runs. Where it proves the mutant, runs try to refute it.
void check_mutant(machine_bench *ctx, const char *passes, uint64_t index, mutants *counts);

// Gives generated programs to the passes, as a campaign does. Returns how many they changed, and
// counts their `steps` and their `verdicts`.
uint64_t examine_generated(const char *passes, uint64_t seed, uint64_t programs, double seconds,
                           uint64_t *steps, uint64_t verdicts[SP_VERDICTS]);

#endif
