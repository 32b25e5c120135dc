// The members of the register machine's sp_tools.
#ifndef SP_BRIDGE_MACHINE_TOOLS_H
#define SP_BRIDGE_MACHINE_TOOLS_H

#include "bridge/machine/inputs.h"

// tools.c
bool sp_machine_print(const sp_gen_request *sample, FILE *out, sp_error *error);
bool sp_machine_measure(const sp_gen_request *sample, sp_shares *shares, sp_error *error);
sp_target_status sp_machine_optimize(const sp_target *target, sp_program *program,
                                     const sp_optimizing *how, char **text, sp_error *error);

// interpret.c
json_t *sp_machine_interpret(sp_program *program, const sp_interpreting *how, sp_error *error);
json_t *sp_machine_replay(const sp_replaying *how, sp_error *error);

#endif
