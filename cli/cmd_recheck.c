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
#include "fuzz/campaign/finding.h"

enum { RUNS = 1024 };

// The worst of the file's functions.
static sp_fault judge_file(sp_arena *arena, sp_lab *lab, const sp_trial *trial,
                           const json_t *facts) {
    sp_input input;
    sp_error ignored; // without the old input, runs and the solver still decide
    const json_t *old = json_object_get(facts, "counterexample");
    bool hinted = old && sp_input_from_json(arena, old, "finding.json", &input, &ignored);
    sp_effort effort = {
        .hint = hinted ? &input : NULL, .runs = RUNS, .solver = true, .polish = true};
    sp_fault worst = sp_judge(lab, trial, 0, &effort);
    for (uint32_t i = 1; !worst.kind && i < trial->count; i++) {
        sp_fault fault = sp_judge(lab, trial, i, &effort);
        if (fault.kind || fault.verdict > worst.verdict)
            worst = fault;
    }
    return worst;
}

// A crash is over once the target runs. A miscompilation is over once its output is proved.
static sp_state state_of(const sp_trial *trial, const sp_fault *fault, const json_t *facts) {
    if (fault->kind)
        return SP_STILL_FAILING;
    bool was_wrong = strcmp(sp_json_member(facts, "kind"), "miscompile") == 0;
    return trial->end == SP_TARGET_RAN && (fault->verdict == SP_PROVED || !was_wrong)
               ? SP_FIXED
               : SP_UNDECIDED;
}

static sp_state run_again(const sp_options *options, sp_lab *lab, const char *path,
                          const sp_finding *finding, bool in_full) {
    sp_arena arena = {0};
    sp_trial trial;
    sp_try_text(lab, &lab->whole, path, finding->texts[SP_FILE_BEFORE], &trial);
    sp_fault fault = judge_file(&arena, lab, &trial, finding->facts);
    const sp_counterexample *found = fault.counterexample;
    sp_rechecked now = {state_of(&trial, &fault, finding->facts), fault.verdict,
                        fault.kind ? sp_fault_name(fault.kind) : NULL,
                        found ? found->summary : fault.reason,
                        found ? sp_counterexample_json(found) : NULL};
    sp_print_rechecked(options, finding->facts, &now);
    if (in_full && found)
        sp_print_counterexample(stdout, found);
    json_decref(now.counterexample);
    sp_fault_free(&fault);
    sp_trial_free(&trial);
    sp_arena_free(&arena);
    return now.state;
}

// A damaged file is bad input, and says nothing of the target.
static bool is_readable(const char *path, sp_error *error) {
    sp_program *program = sp_load_program(path, error);
    sp_program_free(program);
    return program;
}

static bool recheck_ir(const sp_options *options, const char *folder, const sp_finding *finding,
                       bool in_full, sp_state *state, sp_error *error) {
    sp_arena arena = {0};
    const json_t *facts = finding->facts;
    sp_lab_settings settings = {.target = sp_finding_target(&arena, options, facts),
                                .check = options->check};
    settings.check.equivalent |= json_is_true(json_object_get(facts, "reversed"));
    sp_lab lab = {0};
    bool ready = *settings.target.text
                     ? sp_lab_open(&lab, &settings, error)
                     : sp_fail(error, folder, 0, "it names no target: give one with --target");
    const char *language = sp_json_member(facts, "language");
    if (ready && strcmp(language, lab.whole.target->extension) != 0)
        ready = sp_fail(error, folder, 0, "it is in .%s, and target `%s` reads .%s", language,
                        lab.whole.text, lab.whole.target->extension);
    const char *path = sp_finding_path(&arena, folder, facts, SP_FILE_BEFORE);
    ready = ready && is_readable(path, error);
    if (ready)
        *state = run_again(options, &lab, path, finding, in_full);
    sp_lab_close(&lab);
    sp_arena_free(&arena);
    return ready;
}

// `in_full` prints the fault under its line.
static bool recheck(const sp_options *options, const char *folder, const sp_finding *finding,
                    bool in_full, sp_state *state, sp_error *error) {
    if (sp_is_machine_finding(finding->facts))
        return sp_recheck_machine(options, folder, finding, in_full, state, error);
    if (!strcmp(sp_json_member(finding->facts, "language"), "go"))
        return sp_recheck_go(options, folder, finding, in_full, state, error);
    return recheck_ir(options, folder, finding, in_full, state, error);
}

static sp_exit recheck_all(const sp_options *options, sp_names folders) {
    uint32_t counts[SP_STATES] = {0};
    bool troubled = false, in_full = folders.count == 1 && !options->json;
    for (uint32_t i = 0; i < folders.count; i++) {
        sp_finding finding;
        sp_error error;
        sp_state state = SP_UNDECIDED;
        if (sp_finding_read(folders.at[i], &finding, &error) &&
            sp_finding_parses(folders.at[i], &finding, SP_FILE_BEFORE, &error) &&
            recheck(options, folders.at[i], &finding, in_full, &state, &error)) {
            counts[state]++;
        } else {
            sp_complain(&error);
            troubled = true;
        }
        sp_finding_free(&finding);
    }
    if (!options->json && folders.count != 1) {
        // Only the states that occur are named, so that a script can look for the words.
        printf("%u findings", folders.count);
        for (sp_state s = 0; s < SP_STATES; s++)
            if (counts[s])
                printf(", %u %s", counts[s], sp_state_name(s));
        putchar('\n');
    }
    return troubled                   ? SP_EXIT_USAGE
           : counts[SP_STILL_FAILING] ? SP_EXIT_FOUND
           : counts[SP_UNDECIDED]     ? SP_EXIT_UNDECIDED
                                      : SP_EXIT_OK;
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
        "That runs the commands in the findings, so recheck only folders that you trust.\n\n"
        "Exit status: 0 all fixed; 1 something still fails; 2 a finding cannot be read;\n"
        "3 nothing fails, but an output is not proved.\n",
    .common = SP_USES_TARGET | SP_USES_TIMEOUT | SP_USES_CHECKER | SP_USES_JSON,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
