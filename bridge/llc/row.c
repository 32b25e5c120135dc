// LLVM's back end. Its code is run, not read, so a function has one step, which is never proved.
#include <stdlib.h>

#include "bridge/compiler.h"
#include "bridge/llc/blame.h"
#include "bridge/llc/demo.h"
#include "bridge/llc/programs.h"
#include "bridge/llvm/stage/filter.h"
#include "core/base/format.h"
#include "core/base/words.h"

#define PASS "llc"

enum { TAKES_IN_A_CAMPAIGN = 6, TAKES_OF_A_FILE = 48, LONGEST_ERRORS = 3000 };
static const double LEAST_SECONDS = 1, SECONDS_A_BYTE = 1e-5;

static bool claims(const sp_target_spec *spec) {
    return sp_starts_with(spec->text, SP_LLC_PREFIX) || !strcmp(spec->text, "llc");
}

static bool open_llc(sp_target *target, sp_error *error) {
    sp_llc *llc = target->own = SP_NEW(&target->arena, sp_llc);
    if (!strchr(target->spec.text, ':'))
        return sp_fail(error, NULL, 0, "target `llc` needs a triple, as in llc:x86_64");
    if (!sp_llvm_available(error) || !sp_llc_open(llc, &target->arena, &target->spec, error))
        return false;
    target->version = llc->version;
    target->arch = llc->machine->name;
    target->title = sp_format(&target->arena, "llc %s for %s", llc->version, llc->triple);
    target->is_one_way = target->lists_every_function = true;
    return true;
}

static bool baseline(sp_arena *arena, const char *path, sp_target_spec *spec, sp_error *error) {
    (void)arena, (void)error;
    spec->opt = path;
    return true;
}

static bool prepare(const sp_target *target, const char *text, sp_error *error) {
    (void)text;
    return sp_llc_build_player(target->own, error);
}

// The timeout is for one function, and one run of llc is over all of a file.
static sp_trial_plan plan_for(const sp_target *target, const char *file, const char *text) {
    double seconds = target->spec.timeout > LEAST_SECONDS ? target->spec.timeout : LEAST_SECONDS;
    return (sp_trial_plan){file, text, seconds * (1 + SECONDS_A_BYTE * (double)strlen(text)),
                           .least_takes =
                               target->spec.is_fuzzed ? TAKES_IN_A_CAMPAIGN : TAKES_OF_A_FILE};
}

typedef struct unit {
    const sp_llc_trial *trial;
    const sp_tried *tried;
} unit;

static void compile(const sp_target *target, const char *file, const char *text,
                    sp_compiled *made) {
    sp_arena *arena = &made->arena;
    sp_llc_trial *trial = made->own = SP_NEW(arena, sp_llc_trial);
    sp_trial_plan plan = plan_for(target, file, text);
    made->status = SP_TARGET_REJECTED;
    if (!sp_llc_try(trial, target->own, &plan, &made->error))
        return;
    made->status = trial->image.status;
    made->errors = sp_format(arena, "%.*s", LONGEST_ERRORS, trial->image.errors);
    made->cause = made->status == SP_TARGET_HUNG ? "llc does not end"
                                                 : sp_llc_crash_cause(arena, made->errors);
    if (made->status == SP_TARGET_REJECTED)
        sp_fail(&made->error, file, 0, "llc refuses it: %.*s", (int)strcspn(made->errors, "\n"),
                made->errors);
    // One function that cannot be linked is not to cost a campaign the others.
    if (trial->image.obstacle && target->spec.is_fuzzed && trial->tried.count > 1) {
        made->status = SP_TARGET_REJECTED;
        sp_fail(&made->error, file, 0, "%s", trial->image.obstacle);
    }
    if (!trial->tried.count && made->status == SP_TARGET_RAN) {
        made->status = SP_TARGET_REJECTED;
        sp_fail(&made->error, file, 0, "it defines no function");
    }
    for (uint32_t i = 0; made->status == SP_TARGET_RAN && i < trial->tried.count; i++) {
        const char *name = trial->tried.at[i].func->name;
        unit own = {trial, &trial->tried.at[i]};
        SP_PUSH(arena, made->units,
                (sp_unit){name, NULL, true, sp_llc_part_of(name),
                          .own = sp_memdup(arena, &own, sizeof own)});
    }
}

static void release(sp_compiled *made) {
    if (made->own)
        sp_llc_trial_free(made->own);
}

static void each_step(const sp_unit *shown, bool coarse, sp_step_visitor *visit, void *context) {
    const unit *own = shown->own;
    (void)coarse;
    visit(context,
          &(sp_step){shown->function, PASS, .position = own->tried->func->position, .own = own});
}

static sp_judged judge(const sp_target *target, const sp_step *step, const sp_judging *judging) {
    (void)target;
    const unit *own = step->own;
    const sp_tried *tried = own->tried;
    sp_result result = {SP_UNKNOWN, .changed = true};
    if (!tried->fault.outcome) {
        bool is_tested = tried->agreed && !tried->is_cut_short;
        if (is_tested)
            snprintf(result.reason, sizeof result.reason,
                     "running can refute, and never proves: llc's code agrees with the interpreter "
                     "on %u input%s",
                     tried->agreed, tried->agreed == 1 ? "" : "s");
        else
            snprintf(result.reason, sizeof result.reason, "%s could be run: %s",
                     tried->agreed ? "not every input" : "no input",
                     tried->obstacle ? tried->obstacle : "none came to its end");
        return (sp_judged){result, .is_tested = is_tested};
    }
    const char *cause;
    result.verdict = SP_REFUTED;
    result.counterexample = sp_llc_counterexample(own->trial, tried, &cause);
    snprintf(result.reason, sizeof result.reason, "%s", result.counterexample->summary);
    sp_judging whole = *judging;
    whole.wants_sides = false;
    sp_judged judged = sp_judged_pair(NULL, NULL, NULL, step, &whole, result);
    json_object_set_new(judged.facts, "cause", json_string(cause));
    return judged;
}

static const char *generate(const sp_target *target, sp_arena *arena, uint64_t seed,
                            uint64_t index) {
    return sp_llc_generate(arena, target->own, seed, index);
}

static void complete(const sp_target *target, sp_arena *arena, const char **reduced,
                     const char **input) {
    const sp_llc *llc = target->own;
    *reduced = sp_with_layout(arena, *reduced, llc->layout);
    *input = sp_with_layout(arena, *input, llc->layout);
}

static void blame(const sp_target *target, const char *text, json_t *facts) {
    sp_llc_blame(target->own, plan_for(target, "before.ll", text), facts);
}

const sp_compiler sp_llc_compiler = {
    SP_LLC_PREFIX "TRIPLE",
    claims,
    open_llc,
    .baseline = baseline,
    .takes_opt = true,
    .runs_input = true,
    .demonstrate = sp_llc_demonstrate,
    .source = {compile, each_step, judge, generate, sp_llc_reduce, prepare, release,
               .assemble = sp_llc_assemble, .complete = complete, .blame = blame, .extension = "ll",
               .culprit = PASS, .campaign_seconds = 10},
};
