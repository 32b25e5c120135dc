// Gives one function to a pipeline that ends in machine code, and turns a fault into a finding.
#ifndef SP_FUZZ_MACHINE_EXAMINE_H
#define SP_FUZZ_MACHINE_EXAMINE_H

#include "fuzz/campaign/finding.h"
#include "fuzz/campaign/tally.h"
#include "fuzz/machine/stages.h"

// It is for one thread. Zero it but for `pipeline` and `check`.
typedef struct sp_mach_lab {
    const sp_mach_pipeline *pipeline;
    sp_check_options check;
    sp_mach_checker checker;
    sp_tally *tally; // gets the verdict of each step; may be NULL
    bool only_tests; // leave out the proofs
} sp_mach_lab;

// It owns its members.
typedef struct sp_mach_outcome {
    sp_verdict verdict; // the worst of the steps'
    char reason[256];
    uint32_t steps, proved;
    bool refused; // by `lower`
    // Of a fault: its "kind", "pass", "rule", "cause", "summary" and "counterexample", with the two
    // sides of its step. The facts are NULL where there is none.
    sp_finding finding;
    char *text; // the counterexample, for people
} sp_mach_outcome;

sp_mach_outcome sp_examine_mach(sp_mach_lab *lab, sp_any_func func);
// SP_HARMS, which is milder than any, where it has no fault.
sp_harm sp_mach_outcome_harm(const sp_mach_outcome *outcome);
void sp_mach_outcome_free(sp_mach_outcome *outcome);
// Shrinks the function around the outcome's fault, and completes the finding.
void sp_reduce_mach_fault(sp_mach_lab *lab, sp_any_func func, double deadline,
                          sp_mach_outcome *outcome);

// drawn.c

// A generated program, which owns its function.
typedef struct sp_drawn_func {
    sp_arena arena;
    sp_module *module;
    sp_any_func func;
} sp_drawn_func;

// The `index`th of a seed: SSA if the pipeline lowers, and otherwise machine code. `passes` is the
// pipeline's text.
sp_drawn_func sp_draw_func_for(const sp_mach_pipeline *pipeline, const char *passes, uint64_t seed,
                               uint64_t index);
void sp_drawn_func_free(sp_drawn_func *drawn);

#endif
