// Runs `lower` or a peephole on one small program, and has the checker judge the result.
#include <stdlib.h>

#include "core/text/text.h"
#include "verify/rules/small.h"

// Returns whether the program should be kept: it failed, or is the first that is undecided.
static bool note_result(sp_trial *trial, sp_mach_result result) {
    trial->changed++;
    trial->failed = result.plain.verdict == SP_REFUTED;
    sp_mach_difference_free(result.difference);
    if (!trial->failed && (result.plain.verdict == SP_PROVED || trial->undecided++))
        return false;
    snprintf(trial->reason, sizeof trial->reason, "%s", result.plain.reason);
    return true;
}

static void note_invalid(sp_trial *trial, const sp_error *error) {
    trial->failed = true;
    snprintf(trial->reason, sizeof trial->reason, "%.255s", error->cause);
}

static void keep(sp_trial *trial, char *program) {
    free(trial->program);
    trial->program = program;
}

void sp_try_lowering(sp_trial *trial, const sp_func *func) {
    const sp_check_options options = {.timeout = trial->timeout};
    sp_arena arena = {0};
    sp_mach_func lowered;
    sp_error error;
    bool valid = sp_lower(&arena, func, &lowered, &error) && sp_mach_validate(&lowered, &error);
    trial->programs++;
    trial->fired |= valid;
    if (!valid)
        note_invalid(trial, &error);
    if (!valid ||
        note_result(trial, sp_check_lowering(&trial->machine_checker, func, &lowered, &options)))
        keep(trial, sp_func_text_as(func, func->name));
    sp_arena_free(&arena);
}

static bool note_rule(void *context, const sp_mach_func *func, const sp_mach_rewrite *rewrite) {
    (void)func;
    ((sp_trial *)context)->fired |= 1U << rewrite->rule;
    return true;
}

void sp_try_peephole(sp_trial *trial, sp_mach_func *func) {
    const sp_check_options options = {.timeout = trial->timeout, .no_vacuity_check = true};
    sp_arena arena = {0};
    sp_mach_func pair[] = {*func, sp_mach_copy(&arena, func)};
    uint64_t rewrites = 0;
    sp_error error;
    pair[1].name = "tgt";
    trial->programs++;
    if (!sp_run_peepholes(trial->machine, &pair[1], &(sp_mach_observer){note_rule, trial},
                          &rewrites, &error)) {
        note_invalid(trial, &error);
        keep(trial, sp_mach_text(pair, 1));
    } else if (rewrites && note_result(trial, sp_mach_check(&trial->machine_checker, &pair[0],
                                                            &pair[1], &options))) {
        keep(trial, sp_mach_text(pair, 2));
    }
    sp_arena_free(&arena);
}
