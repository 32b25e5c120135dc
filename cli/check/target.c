// `check FILE --target T`: runs the target a step at a time, and checks what each step did.
#include <string.h>

#include "cli/check/checks.h"
#include "cli/check/excuses.h"
#include "cli/check/opened.h"
#include "cli/check/steps.h"

// A fault of a whole run has no function of its own, unless there is only one. In a whole
// pipeline, `pass` is the one that was running. Its finding still needs the pipeline.
static void report_failure(sp_report *report, const sp_funcs *funcs, const char *pass,
                           sp_target_outcome *outcome) {
    if (outcome->status == SP_TARGET_REJECTED) {
        sp_error error;
        sp_fail(&error, report->before->file, 0, "the target does not run on this: %s",
                outcome->message);
        sp_report_error(report, &error);
        return;
    }
    json_t *record = sp_record_new(funcs->count == 1 ? funcs->at[0]->name : SP_WHOLE_UNIT,
                                   pass ? pass : report->step->name, NULL);
    sp_excuse_failure(report, outcome, record);
    char *errors = strchr(outcome->message, '\n');
    if (errors)
        *errors++ = 0;
    sp_record_set(record, "kind", sp_target_fault(outcome->status));
    sp_record_set(record, "reason", outcome->message);
    sp_record_set(record, "errors", errors);
    sp_record_set_private(record, "after", outcome->output);
    sp_report_add(report, record);
    json_decref(record);
}

sp_func_pair sp_pair_with_output(sp_arena *arena, const sp_func *before, const sp_module *output) {
    sp_func_pair pair = {before, sp_module_func(output, before->name), NULL};
    sp_error error;
    if (!pair.after)
        pair.obstacle = sp_format(arena, "its output has no function @%s", before->name);
    else if (!sp_comparable(before, pair.after, &error))
        pair.obstacle = sp_strdup(arena, error.cause);
    return pair;
}

// LLVM's passes may rightly drop a function or change its signature, where they see all its
// callers. A command is a filter of functions, and may not.
static void check_output(sp_report *report, sp_arena *arena, const sp_funcs *funcs,
                         sp_target_outcome *outcome) {
    bool is_command = report->target->compiler->ir.keeps_signatures;
    const sp_module *after = sp_program_module(outcome->after, false);
    sp_func_pair *pairs = SP_NEW_ARRAY(arena, sp_func_pair, funcs->count);
    for (uint32_t i = 0; i < funcs->count; i++) {
        pairs[i] = sp_pair_with_output(arena, funcs->at[i], after);
        if (is_command && pairs[i].obstacle) {
            outcome->status = SP_TARGET_INVALID;
            snprintf(outcome->message, sizeof outcome->message, "%s", pairs[i].obstacle);
            return;
        }
    }
    for (uint32_t i = 0; i < funcs->count; i++)
        if (sp_is_skipped_as_optnone(pairs[i]))
            sp_report_omit(report, SP_OPTNONE_CLAUSE);
    sp_check_pairs(report, pairs, funcs->count, is_command || report->step->sees_callees);
}

// Returns the step's output, or NULL where there is nothing to go on with.
static sp_program *check_step(sp_report *report, const sp_target_step *step, sp_program *before) {
    sp_arena arena = {0};
    sp_funcs funcs = {0};
    sp_error error;
    sp_target_outcome outcome = {0};
    // An earlier step may have dropped the function, and was reported for it.
    if (sp_select_funcs(&arena, sp_program_module(before, false), report->options->function, &funcs,
                        &error)) {
        sp_pass_runs runs = {0};
        outcome = step->watched ? sp_target_watch(report->target, step, before, &runs)
                                : sp_target_run(report->target, step, before);
        report->step = step;
        report->before = before;
        report->after = outcome.after;
        if (step->watched)
            sp_check_opened_step(report, &funcs, &runs);
        else if (outcome.after)
            check_output(report, &arena, &funcs, &outcome);
        bool stopped = outcome.status == SP_TARGET_CRASHED || outcome.status == SP_TARGET_HUNG;
        if (outcome.status != SP_TARGET_RAN)
            report_failure(report, &funcs, stopped && !runs.pipelines ? runs.last_begun : NULL,
                           &outcome);
        sp_arena_free(&runs.arena);
    }
    sp_program *after = NULL;
    if (outcome.status == SP_TARGET_RAN && !report->failed) {
        after = outcome.after;
        outcome.after = NULL;
    }
    sp_target_outcome_free(&outcome);
    sp_arena_free(&arena);
    return after;
}

static void check_steps(sp_report *report, sp_program *first) {
    sp_program *before = first;
    for (uint32_t i = 0; before && i < report->target->steps.count; i++) {
        sp_program *after = check_step(report, &report->target->steps.at[i], before);
        if (before != first)
            sp_program_free(before);
        before = after;
    }
    sp_program_free(before);
}

// The first pass must not be blamed for what the compiler does merely by reading the program.
static void check_as_read(sp_report *report, sp_program *program) {
    const sp_ir_part *row = &report->target->compiler->ir;
    const sp_target_step *reading = row->reading ? row->reading(report->target, program) : NULL;
    sp_target_outcome idle =
        reading ? sp_target_run(report->target, reading, program) : (sp_target_outcome){0};
    check_steps(report, idle.after ? idle.after : program);
    sp_target_outcome_free(&idle);
}

void sp_check_program(sp_report *report, const sp_target *target, sp_program *program) {
    sp_arena arena = {0};
    sp_funcs funcs = {0};
    sp_error error;
    report->target = target;
    report->source = program->file;
    report->before = program;
    if (!sp_select_funcs(&arena, sp_program_module(program, false), report->options->function,
                         &funcs, &error)) {
        sp_report_error(report, &error);
    } else if (target->compiler->ir.unit_of) {
        sp_program_module(program, false)->loosenesses = 0; // they are LLVM's, not this target's
        sp_compiled made = {0};
        for (uint32_t i = 0; i < funcs.count; i++)
            SP_PUSH(&arena, made.units, target->compiler->ir.unit_of(target, &arena, funcs.at[i]));
        sp_check_units(report, target, &made, NULL);
    } else if ((target->language == SP_LANGUAGE_SSA) == !program->llvm) {
        check_as_read(report, program);
    } else {
        sp_program *translated =
            sp_target_program(target, (const sp_func *const *)funcs.at, funcs.count, &error);
        if (translated)
            check_as_read(report, translated);
        else
            sp_report_error(report, &error);
        sp_program_free(translated);
    }
    report->target = NULL;
    sp_arena_free(&arena);
}

sp_target *sp_open_check_target(const sp_options *options, const sp_target_spec *spec,
                                sp_program *program, sp_error *error) {
    sp_target_spec whole_file = *spec;
    whole_file.isolated = true;
    // One run of the target is over all of the functions, and --timeout is for each.
    uint32_t count = options->function ? 1 : sp_program_module(program, false)->funcs.count;
    whole_file.timeout *= count ? count : 1;
    return sp_target_open(&whole_file, error);
}

sp_exit sp_check_target(const sp_options *options, const sp_target_spec *spec, sp_program *program,
                        FILE *out) {
    sp_target_spec for_input = *spec;
    for_input.language = sp_program_extension(program);
    if (sp_shows_steps(sp_compiler_for(&for_input)))
        return sp_check_source(options, &for_input, program->file, sp_program_text(program), out);
    sp_error error;
    sp_target *target = sp_open_check_target(options, spec, program, &error);
    if (!target)
        return sp_complain(&error);
    sp_report report;
    sp_exit status = SP_EXIT_USAGE;
    if (sp_report_open(&report, options, out)) {
        sp_check_program(&report, target, program);
        status = sp_report_close(&report);
    }
    sp_target_close(target);
    return status;
}
