// `storeproof recheck`: gives each finding's reduced input to its target again.
#include <string.h>

#include "cli/common/output.h"
#include "cli/findings/target.h"
#include "cli/go/target.h"
#include "cli/machine/machine.h"
#include "fuzz/campaign/counterexample.h"
#include "fuzz/campaign/fault.h"
#include "fuzz/campaign/finding.h"

enum { RUNS = 1024 };

typedef enum state { FIXED, FAILING, UNDECIDED, STATES } state;

static const char *const state_names[STATES] = {"fixed", "still failing", "undecided"};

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
static state state_of(const sp_trial *trial, const sp_fault *fault, const json_t *facts) {
    if (fault->kind)
        return FAILING;
    bool was_wrong = strcmp(sp_json_member(facts, "kind"), "miscompile") == 0;
    return trial->end == SP_TARGET_RAN && (fault->verdict == SP_PROVED || !was_wrong) ? FIXED
                                                                                      : UNDECIDED;
}

static void print_state(const sp_options *options, const json_t *facts, state now,
                        const sp_fault *fault, bool in_full) {
    const char *name = sp_json_member(facts, "name");
    const char *reason = fault->counterexample ? fault->counterexample->summary : fault->reason;
    if (options->json) {
        json_t *line =
            json_pack("{ss ss ss ss so}", "finding", name, "status", state_names[now], "kind",
                      fault->kind ? sp_fault_name(fault->kind) : sp_json_member(facts, "kind"),
                      "verdict", sp_verdict_name(fault->verdict), "reason", sp_json_text(reason));
        if (fault->counterexample)
            json_object_set_new(line, "counterexample",
                                sp_counterexample_json(fault->counterexample));
        sp_print_json(stdout, line);
        json_decref(line);
        return;
    }
    char line[sizeof fault->reason];
    snprintf(line, sizeof line, "%.*s", (int)strcspn(reason, "\n"), reason);
    printf("%s: ", name);
    sp_print_coloured(stdout, state_names[now], 0);
    if (now != FIXED) {
        printf(" (%s): ",
               fault->kind ? sp_fault_name(fault->kind) : sp_verdict_name(fault->verdict));
        sp_print_plain(stdout, line);
    }
    putchar('\n');
    if (in_full && fault->counterexample)
        sp_print_counterexample(stdout, fault->counterexample);
}

// For Go and for machine code, which have checks of their own.
static bool recheck_apart(const sp_options *options, const char *folder, const sp_finding *finding,
                          bool in_full, uint32_t counts[STATES], sp_error *error) {
    sp_verdict verdict;
    if (!(sp_is_machine_finding(finding->facts)
              ? sp_recheck_machine(options, folder, finding, in_full, &verdict, error)
              : sp_recheck_go(options, finding, in_full, &verdict, error)))
        return false;
    counts[verdict == SP_PROVED ? FIXED : verdict == SP_REFUTED ? FAILING : UNDECIDED]++;
    return true;
}

static bool recheck(const sp_options *options, const char *folder, const sp_finding *finding,
                    bool in_full, uint32_t counts[STATES], sp_error *error) {
    if (!strcmp(sp_json_member(finding->facts, "language"), "go") ||
        sp_is_machine_finding(finding->facts))
        return recheck_apart(options, folder, finding, in_full, counts, error);
    sp_arena arena = {0};
    const json_t *facts = finding->facts;
    sp_lab_settings settings = {.target = sp_finding_target(&arena, options, facts),
                                .check = options->check};
    settings.target.isolated = true;
    settings.check.equivalent |= json_is_true(json_object_get(facts, "reversed"));
    sp_lab lab = {0};
    bool ready = *settings.target.text
                     ? sp_lab_open(&lab, &settings, error)
                     : sp_fail(error, folder, 0, "it names no target: give one with --target");
    const char *language = sp_json_member(facts, "language");
    if (ready && strcmp(language, lab.whole.target->extension) != 0)
        ready = sp_fail(error, folder, 0, "it is in .%s, and target `%s` reads .%s", language,
                        lab.whole.text, lab.whole.target->extension);
    if (ready) {
        sp_trial trial;
        sp_try_text(&lab, &lab.whole, sp_finding_path(&arena, folder, facts, SP_FILE_BEFORE),
                    finding->texts[SP_FILE_BEFORE], &trial);
        sp_fault fault = judge_file(&arena, &lab, &trial, facts);
        state now = state_of(&trial, &fault, facts);
        print_state(options, facts, now, &fault, in_full);
        counts[now]++;
        sp_fault_free(&fault);
        sp_trial_free(&trial);
    }
    sp_lab_close(&lab);
    sp_arena_free(&arena);
    return ready;
}

static sp_exit recheck_all(const sp_options *options, sp_names folders) {
    uint32_t counts[STATES] = {0};
    bool troubled = false;
    for (uint32_t i = 0; i < folders.count; i++) {
        sp_finding finding;
        sp_error error;
        if (!sp_finding_read(folders.at[i], &finding, &error) ||
            !recheck(options, folders.at[i], &finding, folders.count == 1, counts, &error)) {
            sp_complain(&error);
            troubled = true;
        }
        sp_finding_free(&finding);
    }
    if (!options->json && folders.count != 1) {
        // Only the states that occur are named, so that a script can look for the words.
        printf("%u findings", folders.count);
        for (state s = 0; s < STATES; s++)
            if (counts[s])
                printf(", %u %s", counts[s], state_names[s]);
        putchar('\n');
    }
    return troubled            ? SP_EXIT_USAGE
           : counts[FAILING]   ? SP_EXIT_FOUND
           : counts[UNDECIDED] ? SP_EXIT_UNDECIDED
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
        "Exit status: 0 all fixed; 1 something still fails; 3 nothing fails, but an output\n"
        "is not proved.\n",
    .common = SP_USES_TARGET | SP_USES_TIMEOUT | SP_USES_CHECKER | SP_USES_JSON,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
