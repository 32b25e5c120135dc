// What a whole pipeline makes of a function is too far from it for one proof, so each pass gets
// one.
#ifndef SP_FUZZ_TRIAGE_STEPWISE_H
#define SP_FUZZ_TRIAGE_STEPWISE_H

#include "fuzz/triage/fault.h"

// Whether the context's target is one such pipeline, and can be watched at little cost.
bool sp_can_prove_stepwise(const sp_context *ctx);
// Whether every watched run is proved. To find faults is left to the checks of the whole.
bool sp_prove_stepwise(sp_context *ctx, const sp_func *func, const sp_effort *effort);

// Watches the context's target on the program, for the run with the worst fault that its pass
// repeats alone. Gives that pass, and in `input` the text that it began with; or NULL. `function`
// may be NULL.
const sp_subject *sp_locate_fault(sp_context *ctx, sp_program *program, const char *function,
                                  sp_arena *arena, const char **input);

#endif
