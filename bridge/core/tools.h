// The members of the core's sp_tools, and what the register machine's share with them.
#ifndef SP_BRIDGE_CORE_TOOLS_H
#define SP_BRIDGE_CORE_TOOLS_H

#include "bridge/tools.h"
#include "fuzz/generate/reach.h"

// tools.c
bool sp_core_print(const sp_gen_request *sample, FILE *out, sp_error *error);
bool sp_core_measure(const sp_gen_request *sample, sp_shares *shares, sp_error *error);
sp_target_status sp_core_optimize(const sp_target *target, sp_program *program,
                                  const sp_optimizing *how, char **text, sp_error *error);

typedef sp_func *sp_func_maker(sp_module *module, const char *name, const sp_gen_settings *settings,
                               sp_choices *choices);

// As sp_core_print, with another way to make each function.
bool sp_print_sample(const sp_gen_request *sample, sp_func_maker *make, FILE *out, sp_error *error);
// Adds the rows of the pass that has this index in `reach`.
void sp_add_pass_shares(sp_shares *shares, const sp_pass *pass, const sp_pass_reach *reach,
                        uint32_t index);
bool sp_optimize_func(const sp_pipeline *pipeline, sp_func *func, const sp_optimizing *how,
                      sp_error *error);
// `log` may be NULL. Returns true, for an observer.
bool sp_log_rewrite(FILE *log, sp_position position, const char *function, const char *pass,
                    const char *rule);

// interpret.c and replay.c
json_t *sp_core_interpret(sp_program *program, const sp_interpreting *how, sp_error *error);
json_t *sp_core_replay(const sp_replaying *how, sp_error *error);

#endif
