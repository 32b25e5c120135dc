// Finds the faults of a filter of IR in a file, and readies such a file for reduction.
#ifndef SP_FUZZ_TRIAGE_FILTER_FAULTS_H
#define SP_FUZZ_TRIAGE_FILTER_FAULTS_H

#include "fuzz/triage/diagnosis.h"

sp_diagnosis sp_judge_filtered(sp_context *ctx, const sp_subject *subject, const char *file,
                               const char *text, const sp_fault_search *search);
// The same for a case, whose stored input is tried first. For a reduction, its stored harm is the
// one looked for. Fails, with `found` filled in, where the target refuses the file.
bool sp_judge_filtered_case(const sp_case *c, bool to_reduce, sp_diagnosis *found, sp_error *error);

// The least that a reduction has to start from.
typedef struct sp_narrowed {
    const sp_subject *subject; // the pass at fault, or the whole target
    const char *text;          // its input
    json_t *facts;             // if that is reduced already, else NULL; the caller drops them
} sp_narrowed;

// The failing function is reduced in our IR, as a campaign's findings are. Where it does not fail
// the same way there, this only finds the pass. `search` is for candidates.
sp_narrowed sp_narrow_filtered(const sp_case *c, const sp_fault_search *search, sp_arena *arena);

#endif
