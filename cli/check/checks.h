// Runs checks in workers, and reports each. An error goes to the report too.
#ifndef SP_CLI_CHECK_CHECKS_H
#define SP_CLI_CHECK_CHECKS_H

#include "bridge/system/tasks.h"
#include "cli/check/verdicts.h"
#include "cli/common/input.h"

// Functions of the report's `before` and `after`.
typedef struct sp_func_pair {
    const sp_func *before, *after;
    const char *obstacle; // why the two cannot be compared, or NULL
} sp_func_pair;

#define SP_OPTNONE_CLAUSE "an optnone function, which LLVM's passes skip"

// Whether the pair is the same only because passes leave it alone, as after `clang -O0`.
bool sp_is_skipped_as_optnone(sp_func_pair pair);

// What differs outside the functions is reported too, unless --function names one.
// `sees_callees`: the optimizer may have looked into the bodies of callees.
void sp_check_pairs(sp_report *report, const sp_func_pair *pairs, uint32_t count,
                    bool sees_callees);

// The files that a pair comes from.
typedef struct sp_pair_files {
    sp_program *before, *after;
    bool sees_callees;
} sp_pair_files;

// The context of the tasks of sp_run_checks.
typedef struct sp_checking {
    sp_report *report;
    const void *items;                              // what the tasks are about
    bool (*deliver)(void *context, json_t *record); // NULL to add each record to the report
    sp_checker *checker;                            // each worker makes its own
    const sp_check_options *limits;                 // NULL for those of the options
    struct sp_outlines *outlines;     // likewise; NULL where the pairs are not from two files
    struct sp_baseline_run *baseline; // likewise
    sp_program *fixed[2];             // in a worker: the last files that scalable.h has made
} sp_checking;

// Runs tasks in workers, under the limits of the options.
void sp_run_checks(sp_checking *checking, uint32_t count, void (*run)(void *, sp_task *));
// In a task: if what follows takes longer or dies, the record stands, with the reason.
// sp_task_limit explains `resume`.
void sp_begin_risk(const sp_task *task, json_t *record, double seconds, uint32_t resume);
// In a task: checks the pair at the risk of `record`.
sp_result sp_check_pair(sp_checking *checking, const sp_task *task, json_t *record,
                        sp_func_pair pair, sp_pair_files files);

// In a task: the verdict is in, and stands whatever becomes of what follows.
void sp_stand_by_result(const sp_checking *checking, const sp_task *task, json_t *record,
                        const sp_result *result, uint32_t resume);
// In a task: completes the record, with its excuse and the files of its finding, and sends it. It
// frees the result.
void sp_send_result(sp_checking *checking, const sp_task *task, json_t *record, sp_func_pair pair,
                    sp_result *result, uint32_t resume);

// Whether the input of a refutation shows its harm on this pair too. Either function may be NULL.
bool sp_replays(const sp_func *before, const sp_func *after, const sp_result *result);

// target.c

// With its namesake in what a target has made of it.
sp_func_pair sp_pair_with_output(sp_arena *arena, const sp_func *before, const sp_module *output);
// Opens the target for a run over all of the program's functions. NULL on an error.
sp_target *sp_open_check_target(const sp_options *options, const sp_target_spec *spec,
                                sp_program *program, sp_error *error);
// Runs the target a step at a time, and checks each.
void sp_check_program(sp_report *report, const sp_target *target, sp_program *program);
// All of `check FILE --target T`, printing to `out`.
sp_exit sp_check_target(const sp_options *options, const sp_target_spec *spec, sp_program *program,
                        FILE *out);

#endif
