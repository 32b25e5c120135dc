#include "checks/target.h"

#include <string.h>

#include "checks/excuses.h"
#include "checks/opened.h"
#include "checks/pairs.h"
#include "checks/units.h"
#include "verify/identity.h"

// A fault of a whole run has no function of its own, unless there is only one. In a whole
// pipeline, `pass` is the one that was running. Its finding still needs the pipeline.
static void report_failure(sp_checks *checks, const sp_funcs *funcs, const char *pass,
                           sp_target_outcome *outcome) {
    if (outcome->status == SP_TARGET_REJECTED) {
        sp_error error;
        sp_fail(&error, checks->files->before->file, 0, "the target does not run on this: %s",
                outcome->message);
        sp_checks_fail(checks, &error);
        return;
    }
    json_t *record = sp_record_new(funcs->count == 1 ? funcs->at[0]->name : SP_WHOLE_UNIT,
                                   pass ? pass : checks->files->step->name, NULL);
    sp_excuse_failure(checks, outcome, record);
    char *errors = strchr(outcome->message, '\n');
    if (errors)
        *errors++ = 0;
    sp_record_set(record, "kind", sp_target_fault(outcome->status));
    sp_record_set(record, "reason", outcome->message);
    sp_record_set(record, "errors", errors);
    sp_record_set_private(record, "after", outcome->output);
    sp_checks_add(checks, record);
}

// LLVM's passes may rightly drop a function or change its signature, where they see all its
// callers. A command is a filter of functions, and may not.
static void check_output(sp_checks *checks, const sp_funcs *funcs, sp_target_outcome *outcome) {
    bool is_command = checks->target->compiler->ir.keeps_signatures;
    checks->files->sees_callees |= is_command;
    sp_compiled pairs = {0};
    uint32_t skipped = 0;
    for (uint32_t i = 0; i < funcs->count && !outcome->status; i++) {
        sp_func_pair pair =
            sp_pair_with(&pairs.arena, checks->files, funcs->at[i], funcs->at[i]->name);
        sp_add_pair(&pairs, pair);
        skipped += sp_is_skipped_as_optnone(pair);
        if (is_command && pair.obstacle) {
            outcome->status = SP_TARGET_INVALID;
            snprintf(outcome->message, sizeof outcome->message, "%s", pair.obstacle);
        }
    }
    for (; !outcome->status && skipped; skipped--)
        sp_checks_omit(checks, SP_OPTNONE_CLAUSE);
    if (!outcome->status)
        sp_check_pairs(checks, &pairs);
    sp_arena_free(&pairs.arena);
}

// Returns the step's output, or NULL where there is nothing to go on with.
static sp_program *check_step(sp_checks *checks, const sp_target_step *step, sp_program *before) {
    sp_arena arena = {0};
    sp_funcs funcs = {0};
    sp_error error;
    sp_target_outcome outcome = {0};
    // An earlier step may have dropped the function, and was reported for it.
    if (sp_select_funcs(&arena, sp_program_module(before, false), checks->plan.function, &funcs,
                        &error)) {
        sp_pass_runs runs = {0};
        outcome = step->watched ? sp_target_watch(checks->target, step, before, &runs)
                                : sp_target_run(checks->target, step, before);
        sp_pair_files files = {before, outcome.after, step->sees_callees, checks->target,
                               .step = step};
        checks->files = &files;
        if (step->watched)
            sp_check_opened_step(checks, &funcs, &runs);
        else if (outcome.after)
            check_output(checks, &funcs, &outcome);
        bool stopped = outcome.status == SP_TARGET_CRASHED || outcome.status == SP_TARGET_HUNG;
        if (outcome.status != SP_TARGET_RAN)
            report_failure(checks, &funcs, stopped && !runs.pipelines ? runs.last_begun : NULL,
                           &outcome);
        checks->files = NULL;
        sp_pair_files_free(&files);
        sp_arena_free(&runs.arena);
    }
    sp_program *after = NULL;
    if (outcome.status == SP_TARGET_RAN && !checks->failed) {
        after = outcome.after;
        outcome.after = NULL;
    }
    sp_target_outcome_free(&outcome);
    sp_arena_free(&arena);
    return after;
}

// In one run, a pass finds the analyses that earlier ones have left, and may do something else for
// it. What it makes of a function then is checked against the input.
static void check_joint_run(sp_checks *checks, sp_program *first, sp_program *stepwise) {
    const sp_target_step *whole = &checks->target->whole;
    sp_target_outcome outcome = sp_target_run(checks->target, whole, first);
    sp_pair_files files = {first, outcome.after, whole->sees_callees, checks->target,
                           .step = whole};
    sp_compiled pairs = {0};
    sp_funcs funcs = {0};
    sp_select_funcs(&pairs.arena, sp_program_module(first, false), checks->plan.function, &funcs,
                    &(sp_error){0});
    for (uint32_t i = 0; outcome.after && i < funcs.count; i++) {
        const char *name = funcs.at[i]->name;
        const sp_func *joint = sp_func_in(outcome.after, false, name);
        const sp_func *apart = sp_func_in(stepwise, false, name);
        if (joint && !(apart && sp_identical(apart, joint)))
            sp_add_pair(&pairs, sp_pair_with(&pairs.arena, &files, funcs.at[i], name));
    }
    checks->files = &files;
    if (outcome.status != SP_TARGET_RAN)
        report_failure(checks, &funcs, NULL, &outcome);
    else if (pairs.units.count)
        sp_check_units(checks, NULL, &pairs);
    checks->files = NULL;
    sp_pair_files_free(&files);
    sp_arena_free(&pairs.arena);
    sp_target_outcome_free(&outcome);
}

static void check_steps(sp_checks *checks, sp_program *first) {
    sp_program *before = first;
    for (uint32_t i = 0; before && i < checks->target->steps.count; i++) {
        sp_program *after = check_step(checks, &checks->target->steps.at[i], before);
        if (before != first)
            sp_program_free(before);
        before = after;
    }
    if (before && checks->target->steps.count > 1)
        check_joint_run(checks, first, before);
    sp_program_free(before);
}

// The first pass must not be blamed for what the compiler does merely by reading the program.
static void check_as_read(sp_checks *checks, sp_program *program) {
    const sp_ir_part *row = &checks->target->compiler->ir;
    const sp_target_step *reading = row->reading ? row->reading(checks->target, program) : NULL;
    sp_target_outcome idle =
        reading ? sp_target_run(checks->target, reading, program) : (sp_target_outcome){0};
    check_steps(checks, idle.after ? idle.after : program);
    sp_target_outcome_free(&idle);
}

void sp_check_program(sp_checks *checks, const sp_target *target, sp_program *program) {
    sp_arena arena = {0};
    sp_funcs funcs = {0};
    sp_error error;
    checks->target = target;
    checks->source = program->file;
    if (!sp_select_funcs(&arena, sp_program_module(program, false), checks->plan.function, &funcs,
                         &error)) {
        sp_checks_fail(checks, &error);
    } else if (target->compiler->ir.unit_of) {
        sp_program_module(program, false)->loosenesses = 0; // they are LLVM's, not this target's
        sp_compiled made = {0};
        for (uint32_t i = 0; i < funcs.count; i++)
            SP_PUSH(&arena, made.units, target->compiler->ir.unit_of(target, &arena, funcs.at[i]));
        checks->files = &(sp_pair_files){.before = program};
        sp_check_units(checks, target, &made);
        checks->files = NULL;
    } else if ((target->language == SP_LANGUAGE_SSA) == !program->llvm) {
        check_as_read(checks, program);
    } else {
        sp_program *translated =
            sp_target_program(target, (const sp_func *const *)funcs.at, funcs.count, &error);
        if (translated)
            check_as_read(checks, translated);
        else
            sp_checks_fail(checks, &error);
        sp_program_free(translated);
    }
    checks->target = NULL;
    sp_arena_free(&arena);
}

sp_target *sp_open_check_target(const sp_target_spec *spec, const char *function,
                                sp_program *program, sp_error *error) {
    sp_target_spec whole_file = *spec;
    whole_file.isolated = true;
    // One run of the target is over all of the functions, and --timeout is for each.
    uint32_t count = function ? 1 : sp_program_module(program, false)->funcs.count;
    whole_file.timeout *= count ? count : 1;
    return sp_target_open(&whole_file, error);
}

bool sp_check_compiled(sp_checks *checks, const sp_target *target, const sp_compiled *made) {
    const char *function = checks->plan.function;
    if (target->omission)
        sp_checks_omit(checks, "%s", target->omission);
    uint32_t count = sp_check_units(checks, target, made);
    if (count || !function)
        return count;
    sp_error error;
    bool is_absent = target->in_process || target->lists_every_function;
    sp_fail(&error, is_absent ? checks->source : NULL, 0,
            is_absent ? "there is no function @%s"
                      : "the memory passes changed no function named %s",
            function);
    sp_checks_fail(checks, &error);
    return false;
}

bool sp_check_text_under(sp_checks *checks, const sp_target *target, const char *file,
                         const char *text) {
    sp_whole_source whole = {.text = text, .extension = target->compiler->source.extension};
    checks->target = target;
    checks->source = file;
    checks->text = text;
    checks->whole = whole.extension ? &whole : NULL;
    sp_compiled made = {0};
    target->compiler->source.compile(target, file, text, &made);
    json_t *fault = sp_compiled_fault(target, &made);
    bool has_work = fault;
    if (fault) {
        json_t *record = sp_record_new("", NULL, NULL);
        json_object_update_new(record, fault);
        sp_record_set(record, "reason", made.cause);
        sp_checks_add(checks, record);
    } else if (made.status == SP_TARGET_RAN) {
        has_work = sp_check_compiled(checks, target, &made);
    } else {
        sp_checks_fail(checks, &made.error);
    }
    checks->whole = NULL;
    sp_compiled_free(target, &made);
    return has_work;
}
