// Runs a compiled pass on programs, and has the checker judge what it makes of them.
#ifndef SP_VERIFY_RULES_SMALL_H
#define SP_VERIFY_RULES_SMALL_H

#include "core/passes/machine/pipeline.h"
#include "verify/machine/check.h"

typedef struct sp_trial {
    sp_checker *checker;
    const sp_pipeline *pipeline;
    sp_mach_pipeline *machine; // in its place, for `lower` or a peephole
    sp_mach_checker machine_checker;
    double timeout;  // for each check
    double deadline; // of sp_cpu_now, for the search; 0 for none
    uint64_t programs, changed, undecided;
    uint32_t fired;   // a bit for each rule, by its index
    char reason[256]; // for the failure, or else for the first undecided program
    bool failed;      // the pass made an invalid function, or one that was refuted
    char *program;    // the failure, or else the first undecided program; the caller frees it
} sp_trial;

// Rewrites the function, and checks each rewrite alone.
void sp_try_program(sp_trial *trial, sp_func *func);
// Tries every program of up to `size` of the pass's statements in small.programs, shortest first,
// until one fails.
bool sp_try_small_programs(sp_trial *trial, const sp_pass *pass, uint32_t size, sp_error *error);

// small_machine.c
// These two run the trial's `machine`.
void sp_try_lowering(sp_trial *trial, const sp_func *func);
void sp_try_peephole(sp_trial *trial, sp_mach_func *func);

#endif
