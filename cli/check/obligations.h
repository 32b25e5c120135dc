// `check --smt2 DIR`: the obligations of each proof, as files for a second solver.
#ifndef SP_CLI_CHECK_OBLIGATIONS_H
#define SP_CLI_CHECK_OBLIGATIONS_H

#include "cli/check/checks.h"

// In a task, once the record has the result: with --smt2, gives it the scripts of the pair.
// sp_task_limit explains `resume`.
void sp_attach_obligations(sp_checking *checking, const sp_task *task, json_t *record,
                           sp_func_pair pair, const sp_result *result, uint32_t resume);
// Writes the record's scripts, if it has any, and lists their paths in it.
bool sp_keep_obligations(sp_report *report, json_t *record, sp_error *error);
void sp_print_obligations(FILE *out, const json_t *record);

#endif
