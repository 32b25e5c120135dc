// The subcommands' forms for machine code: `.mach` input, and pipelines with `lower` or a peephole.
#ifndef SP_CLI_MACHINE_MACHINE_H
#define SP_CLI_MACHINE_MACHINE_H

#include "bridge/machine/inputs.h"
#include "cli/common/input.h"
#include "cli/common/output.h"
#include "fuzz/generate/generate.h"

// `after` is `before` where one file is given.
sp_exit sp_check_machine_pairs(const sp_options *options, sp_program *before, sp_program *after);
sp_exit sp_opt_machine(const sp_options *options, const char *passes, sp_program *program);
sp_exit sp_run_machine(const sp_options *options, sp_program *program);
// `files[1]` may be NULL, and the first then has `src` and `tgt`.
sp_exit sp_replay_machine(const sp_options *options, const json_t *facts, const char *path,
                          const char *const files[2]);
sp_exit sp_gen_machine(const sp_options *options, const sp_gen_settings *settings, uint64_t seed,
                       uint64_t count);
#endif
