// What a finding is about: its target, its function and its fault.
#ifndef SP_CLI_FINDINGS_TARGET_H
#define SP_CLI_FINDINGS_TARGET_H

#include <jansson.h>

#include "cli/common/options.h"
#include "fuzz/triage/diagnosis.h"

// What the command line leaves out comes from the finding's facts, which must outlive the result.
// Fails where neither names a target, or where a command, an opt or its arguments would come from
// the finding alone and no run of this user's has recorded them.
bool sp_finding_target(sp_arena *arena, const sp_options *options, const char *folder,
                       const json_t *facts, sp_target_spec *spec, sp_error *error);
// Chooses the finding's own LLVM, unless the command line names a target, an opt or a library.
bool sp_use_llvm_of(const sp_options *options, const json_t *facts, sp_error *error);
// The function that the finding is about, or NULL where that is its whole file.
const char *sp_finding_function(const json_t *facts);
// Prints what a diagnosis tells of its fault.
void sp_print_diagnosis(FILE *out, const sp_diagnosis *found);

#endif
