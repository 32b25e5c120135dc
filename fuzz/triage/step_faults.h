// Finds the faults of a compiler that shows its steps.
#ifndef SP_FUZZ_TRIAGE_STEP_FAULTS_H
#define SP_FUZZ_TRIAGE_STEP_FAULTS_H

#include "fuzz/triage/diagnosis.h"

void sp_compile(sp_context *ctx, const sp_target *target, const char *file, const char *text,
                sp_compiled *made);

sp_diagnosis sp_judge_units(sp_context *ctx, const sp_target *target, const sp_compiled *made,
                            const sp_fault_search *search);

// Whether the context has a baseline, with the same fault on this file.
bool sp_baseline_has(sp_context *ctx, const char *text, const json_t *facts);

#endif
