// The finding that a fault in a trial makes.
#ifndef SP_FUZZ_TRIAGE_WRITE_UP_H
#define SP_FUZZ_TRIAGE_WRITE_UP_H

#include "fuzz/triage/fault.h"
#include "results/finding.h"

// The function in the target's language, without the globals that only the rest of its module
// needs. The caller frees it. NULL where that language cannot express it.
char *sp_source_alone(const sp_subject *subject, const sp_func *func);
// Sets "opt" and "opt_args", where the target has them.
void sp_note_opt(json_t *facts, const sp_target_spec *spec);
// The trial is of such a text. The finding has its name, and lacks its input. The caller frees it.
sp_finding sp_write_up(const sp_context *ctx, sp_trial *trial, const sp_fault *fault,
                       uint32_t instructions);

#endif
