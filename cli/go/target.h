// The subcommands' forms for target `go`, whose inputs are Go source and not IR.
#ifndef SP_CLI_GO_TARGET_H
#define SP_CLI_GO_TARGET_H

#include "cli/common/output.h"
#include "cli/findings/state.h"
#include "fuzz/go/fault.h"

#define SP_PASSES_ARE_FOR_GO                                                                       \
    "--passes is for --target go: other targets name theirs, as in llvm:dse"

bool sp_target_is_go(const sp_options *options);
// Whether the path is the folder of a finding in Go.
bool sp_is_go_finding(const char *path);
// Close the lab whatever the result.
bool sp_open_go_lab(const sp_options *options, const char *passes, sp_go_lab *lab, sp_error *error);
// The lines for people on a fault's facts.
void sp_print_go_fault(FILE *out, const json_t *facts);

sp_exit sp_gen_go(const sp_options *options);
sp_exit sp_check_go(const sp_options *options);
sp_exit sp_reduce_go(const sp_options *options);
sp_exit sp_fuzz_go(const sp_options *options);
// Prints its line. It is still failing while the compiler has any fault on the program.
bool sp_recheck_go(const sp_options *options, const char *folder, const sp_finding *finding,
                   bool in_full, sp_rechecks *counts, sp_error *error);

#endif
