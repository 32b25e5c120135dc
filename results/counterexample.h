// Counterexamples as text for people, and as JSON that can be read back and replayed.
#ifndef SP_RESULTS_COUNTEREXAMPLE_H
#define SP_RESULTS_COUNTEREXAMPLE_H

#include <jansson.h>
#include <stdio.h>

#include "core/base/error.h"
#include "verify/concrete/counterexample.h"

// Whole lines, each indented by two spaces.
void sp_print_counterexample(FILE *out, const sp_counterexample *counterexample);
// The same as a string, which the caller frees.
char *sp_counterexample_text(const sp_counterexample *counterexample);
// A new reference. Its member "input" holds all that a replay needs.
json_t *sp_counterexample_json(const sp_counterexample *counterexample);
// Reads the input of what sp_counterexample_json made. `file` names the JSON in errors.
bool sp_input_from_json(sp_arena *arena, const json_t *counterexample, const char *file,
                        sp_input *input, sp_error *error);

#endif
