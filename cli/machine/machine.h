// The subcommands' forms for machine code: `.mach` input, and pipelines with `lower` or a peephole.
#ifndef SP_CLI_MACHINE_MACHINE_H
#define SP_CLI_MACHINE_MACHINE_H

#include "cli/common/input.h"
#include "cli/common/output.h"
#include "cli/findings/state.h"
#include "fuzz/generate/generate.h"
#include "fuzz/machine/examine.h"

// inputs.c
// The passes of `core:PASSES`, or NULL. `target` may be NULL.
const char *sp_core_passes(const char *target);
// Whether the target is the core with a pass of the machine's.
bool sp_target_is_machine(const char *target);
bool sp_is_machine_finding(const json_t *facts);
// The pipeline of a target that can take the program. NULL on an error.
sp_mach_pipeline *sp_open_machine_target(const char *target, const sp_program *program,
                                         sp_error *error);

typedef SP_VEC(sp_any_func) sp_any_funcs;

// As sp_select_funcs, in either language.
bool sp_select_any_funcs(sp_arena *arena, sp_program *program, const char *name,
                         sp_any_funcs *funcs, sp_error *error);
const char *sp_any_name(sp_any_func func);
// The step from `before` to the function of this name in a program of machine code.
bool sp_pair_with_machine(sp_any_func before, const sp_program *after, const char *name,
                          sp_stage_step *step, sp_error *error);

// `after` is `before` where one file is given.
sp_exit sp_check_machine_pairs(const sp_options *options, sp_program *before, sp_program *after);
sp_exit sp_check_machine_target(const sp_options *options, const char *target, sp_program *program,
                                FILE *out);
sp_exit sp_opt_machine(const sp_options *options, const char *passes, sp_program *program);
sp_exit sp_run_machine(const sp_options *options, sp_program *program);
// `files[1]` may be NULL, and the first then has `src` and `tgt`.
sp_exit sp_replay_machine(const sp_options *options, const json_t *facts, const char *path,
                          const char *const files[2]);
sp_exit sp_gen_machine(const sp_options *options, const sp_gen_settings *settings, uint64_t seed,
                       uint64_t count);
sp_exit sp_fuzz_machine(const sp_options *options);
// `function`, and the facts of the `stored` finding that the program is of, may be NULL.
sp_exit sp_reduce_machine(const sp_options *options, const char *target, sp_program *program,
                          const char *function, const json_t *stored);
// Prints its line. It is still failing while the target has any fault on the program.
bool sp_recheck_machine(const sp_options *options, const char *folder, const sp_finding *finding,
                        bool in_full, sp_rechecks *counts, sp_error *error);

#endif
