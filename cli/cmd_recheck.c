// `storeproof recheck`: gives each finding's reduced input to its target again.
#include <string.h>

#include "cli/common/input.h"
#include "cli/common/output.h"
#include "cli/findings/state.h"
#include "cli/findings/target.h"
#include "cli/go/target.h"
#include "cli/machine/machine.h"
#include "fuzz/campaign/counterexample.h"
#include "fuzz/campaign/fault.h"
#include "fuzz/campaign/harm.h"
#include "verify/identity.h"

enum { RUNS = 1024 };

static sp_fault judge_file(sp_arena *arena, sp_lab *lab, const sp_trial *trial,
                           const json_t *facts) {
    sp_input input;
    sp_error ignored; // without the old input, runs and the solver still decide
    const json_t *old = json_object_get(facts, "counterexample");
    bool hinted = old && sp_input_from_json(arena, old, "finding.json", &input, &ignored);
    sp_effort effort = {.hint = hinted ? &input : NULL, .runs = RUNS, .polish = true};
    return sp_judge_all(lab, trial, &effort, 0, &(uint32_t){0});
}

// The LLVM that made a finding cannot have fixed it. If its pass now does something else, that is
// because it runs alone, without the build's options and analyses.
static bool is_out_of_context(const sp_options *options, const sp_trial *trial,
                              const sp_finding *finding) {
    const sp_target *target = trial->subject->target;
    if (options->target.text || target->kind != SP_TARGET_LLVM || trial->count != 1 ||
        !trial->pairs[0].after ||
        strcmp(sp_json_member(finding->facts, "kind"), "miscompile") != 0 ||
        strcmp(sp_json_member(finding->facts, "version"), target->version) != 0)
        return false;
    sp_program *programs[2];
    const sp_func *stored[2];
    bool differs = sp_finding_pair(finding, programs, stored) &&
                   !sp_identical(stored[1], sp_module_func(sp_program_module(trial->after, false),
                                                           trial->pairs[0].after->name));
    sp_program_free(programs[0]);
    sp_program_free(programs[1]);
    return differs;
}

static void run_again(const sp_options *options, sp_lab *lab, const char *path,
                      const sp_finding *finding, bool in_full, sp_rechecks *counts) {
    sp_arena arena = {0};
    sp_trial trial;
    sp_try_text(lab, &lab->whole, path, finding->texts[SP_FILE_BEFORE],
                sp_finding_function(finding->facts), &trial);
    sp_fault fault = judge_file(&arena, lab, &trial, finding->facts);
    if ((fault.verdict == SP_PROVED || fault.otherwise_proved) &&
        is_out_of_context(options, &trial, finding) &&
        !(fault.kind && sp_finding_harm(finding->facts) == SP_HARM_TOLERATED)) {
        sp_fault_free(&fault);
        fault = (sp_fault){.verdict = SP_UNKNOWN,
                           .reason = "this is the LLVM that had the fault, but the pass does "
                                     "something else when it runs alone: check the build again"};
    }
    const sp_counterexample *found = fault.counterexample;
    json_t *facts = fault.kind ? json_pack("{ss}", "kind", sp_fault_name(fault.kind)) : NULL;
    if (found) {
        sp_finding_set_harm(facts, found);
        json_object_set_new(facts, "counterexample", sp_counterexample_json(found));
    }
    sp_rechecked now = {fault.verdict, trial.end == SP_TARGET_RAN, fault.otherwise_proved, facts,
                        found ? found->summary : fault.reason};
    if (sp_report_rechecked(options, finding->facts, &now, counts) != SP_FIXED && in_full && found)
        sp_print_counterexample(stdout, found);
    json_decref(facts);
    sp_fault_free(&fault);
    sp_trial_free(&trial);
    sp_arena_free(&arena);
}

// A damaged file is bad input, and says nothing of the target.
static bool is_readable(sp_arena *arena, const char *path, const json_t *facts, sp_error *error) {
    sp_program *program = sp_load_program(path, error);
    const char *function = sp_finding_function(facts);
    bool readable =
        program && (!function || sp_select_funcs(arena, sp_program_module(program, false), function,
                                                 &(sp_funcs){0}, error));
    sp_program_free(program);
    return readable;
}

static bool recheck_ir(const sp_options *options, const char *folder, const sp_finding *finding,
                       bool in_full, sp_rechecks *counts, sp_error *error) {
    sp_arena arena = {0};
    const json_t *facts = finding->facts;
    sp_lab_settings settings = {.check = options->check};
    settings.check.equivalent |= json_is_true(json_object_get(facts, "reversed"));
    sp_lab lab = {0};
    bool ready = sp_finding_target(&arena, options, folder, facts, &settings.target, error) &&
                 sp_lab_open(&lab, &settings, error);
    const char *language = sp_json_member(facts, "language");
    if (ready && strcmp(language, lab.whole.target->extension) != 0)
        ready = sp_fail(error, folder, 0, "it is in .%s, and target `%s` reads .%s", language,
                        lab.whole.text, lab.whole.target->extension);
    const char *path = sp_finding_path(&arena, folder, facts, SP_FILE_BEFORE);
    ready = ready && is_readable(&arena, path, facts, error);
    if (ready)
        run_again(options, &lab, path, finding, in_full, counts);
    sp_lab_close(&lab);
    sp_arena_free(&arena);
    return ready;
}

// `in_full` prints the fault under its line.
static bool recheck(const sp_options *options, const char *folder, sp_finding *finding,
                    bool in_full, sp_rechecks *counts, sp_error *error) {
    if (options->function && !sp_text_equal(options->function, sp_finding_function(finding->facts)))
        return true;
    if (!sp_use_llvm_of(options, finding->facts, error) ||
        !sp_finding_parses(folder, finding, SP_FILE_BEFORE, error))
        return false;
    sp_finding_learn_harm(finding);
    if (sp_is_machine_finding(finding->facts))
        return sp_recheck_machine(options, folder, finding, in_full, counts, error);
    if (!strcmp(sp_json_member(finding->facts, "language"), "go"))
        return sp_recheck_go(options, folder, finding, in_full, counts, error);
    return recheck_ir(options, folder, finding, in_full, counts, error);
}

static sp_exit conclude(const sp_options *options, const sp_rechecks *counts, uint32_t unread) {
    const uint32_t *states = counts->states;
    uint32_t total = unread + states[SP_FIXED] + states[SP_STILL_FAILING] + states[SP_UNDECIDED];
    if (options->function && !total)
        return sp_refuse("no finding is about a function @%s", options->function);
    if (!options->json && total != 1) {
        // Only the states that occur are named, so that a script can look for the words.
        printf("%u findings", total);
        for (sp_state s = 0; s < SP_STATES; s++)
            if (states[s])
                printf(", %u %s", states[s], sp_state_name(s));
        putchar('\n');
    }
    if (counts->failing < states[SP_STILL_FAILING])
        sp_warn("%u of %u findings are not fixed, and have a harm that --fail-on leaves out",
                states[SP_STILL_FAILING] - counts->failing, total);
    return unread                 ? SP_EXIT_USAGE
           : counts->failing      ? SP_EXIT_FOUND
           : states[SP_UNDECIDED] ? SP_EXIT_UNDECIDED
                                  : SP_EXIT_OK;
}

static sp_exit recheck_all(const sp_options *options, sp_names folders) {
    sp_rechecks counts = {0};
    uint32_t unread = 0;
    bool in_full = folders.count == 1 && !options->json;
    for (uint32_t i = 0; i < folders.count; i++) {
        sp_finding finding;
        sp_error error;
        if (!sp_finding_read(folders.at[i], &finding, &error) ||
            !recheck(options, folders.at[i], &finding, in_full, &counts, &error)) {
            sp_complain(&error);
            unread++;
        }
        sp_finding_free(&finding);
    }
    return conclude(options, &counts, unread);
}

static sp_exit run(const sp_options *options) {
    sp_arena arena = {0};
    sp_names folders = {0};
    sp_error error;
    const char *path = options->operands.at[0];
    bool listed = sp_finding_folders(&arena, path, &folders, &error);
    if (listed && !folders.count && !sp_disk_exists(sp_format(&arena, "%s/campaign.json", path)))
        listed = sp_fail(&error, path, 0, "it is no campaign, and holds no findings");
    sp_exit status = listed ? recheck_all(options, folders) : sp_complain(&error);
    sp_arena_free(&arena);
    return status;
}

const sp_command sp_command_recheck = {
    .name = "recheck",
    .summary = "run each finding again: fixed, or still failing",
    .usage = "DIR [--target T] [--opt PATH]",
    .details =
        "DIR is a campaign or one finding. Each reduced input goes to the pass that failed,\n"
        "with the opt and arguments that the finding names, unless options replace them.\n"
        "A command, an opt or its arguments come from a finding only if a run of your own\n"
        "recorded them. Otherwise give them again as options.\n\n"
        "Exit status: 0 all fixed; 1 something still fails, with any harm unless --fail-on is\n"
        "given; 2 a finding cannot be read or run; 3 nothing fails, but an output is not proved.\n",
    .common = SP_USES_LLVM | SP_USES_TARGET | SP_USES_TIMEOUT | SP_USES_FUNCTION | SP_USES_CHECKER |
              SP_USES_JSON | SP_USES_FAIL_ON,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
