// `storeproof recheck`: gives each finding's reduced input to its target again.
#include <string.h>

#include "cli/common/input.h"
#include "cli/common/output.h"
#include "cli/findings/state.h"
#include "cli/findings/target.h"
#include "results/harm.h"
#include "verify/identity.h"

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

static bool run_again(const sp_options *options, const char *folder, const sp_finding *finding,
                      sp_diagnosis *now, sp_error *error) {
    sp_arena arena = {0};
    const json_t *facts = finding->facts;
    sp_context_settings settings = {.check = options->check};
    settings.check.equivalent |= json_is_true(json_object_get(facts, "reversed"));
    sp_context ctx = {0};
    sp_case c = {&ctx,
                 sp_finding_path(&arena, folder, facts, SP_FILE_BEFORE),
                 finding->texts[SP_FILE_BEFORE],
                 sp_finding_function(facts),
                 facts,
                 .as_stored = options->target.text ? NULL : finding};
    bool ready = sp_finding_target(&arena, options, folder, facts, &settings.target, error) &&
                 sp_context_open(&ctx, &settings, error);
    const char *language = sp_json_member(facts, "language");
    if (ready && !sp_lists(ctx.whole.target->reads, language))
        ready = sp_fail(error, folder, 0, "it is in .%s, and target `%s` reads .%s", language,
                        ctx.whole.text, ctx.whole.target->extension);
    ready =
        ready &&
        (sp_shows_steps(ctx.whole.target->compiler) || is_readable(&arena, c.file, facts, error)) &&
        sp_diagnose(&c, now, error);
    sp_context_close(&ctx);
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
    sp_diagnosis now = {0};
    bool ran = run_again(options, folder, finding, &now, error);
    if (ran && sp_report_rechecked(options, finding->facts, &now, counts) != SP_FIXED && in_full &&
        now.text)
        sp_print_diagnosis(stdout, &now);
    sp_diagnosis_free(&now);
    return ran;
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
