// Runs a target on a program, and checks what each of its steps did.
#ifndef SP_CHECKS_TARGET_H
#define SP_CHECKS_TARGET_H

#include "checks/checks.h"

// Opens a filter of IR for a run over that function, or with NULL all of them. NULL on an error.
sp_target *sp_open_check_target(const sp_target_spec *spec, const char *function,
                                sp_program *program, sp_error *error);
void sp_check_program(sp_checks *checks, const sp_target *target, sp_program *program);
// For a compiler that shows its steps, once it has been prepared for the text. The result is as for
// the next.
bool sp_check_text_under(sp_checks *checks, const sp_target *target, const char *file,
                         const char *text);
// What such a compiler has made. Returns false where it has changed nothing, which is an error only
// with a `function` in the plan.
bool sp_check_compiled(sp_checks *checks, const sp_target *target, const sp_compiled *made);

#endif
