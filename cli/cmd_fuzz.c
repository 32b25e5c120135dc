// `storeproof fuzz`: runs or resumes a campaign.
#include <stdlib.h>
#include <string.h>

#include "cli/common/input.h"
#include "cli/common/output.h"
#include "cli/fuzz/corpus.h"
#include "cli/fuzz/engines.h"
#include "cli/fuzz/folder.h"
#include "cli/fuzz/outcome.h"
#include "cli/fuzz/progress.h"
#include "results/counterexample.h"
#include "results/trust.h"

enum { BUILTIN, LIBFUZZER, AFL };
enum { FIXED_PROVE_PERCENT = 10, IN_PROCESS_GROUP = 32 };
// Most proofs take under a millisecond, and most of the rest would take seconds. The core's are all
// quick, and failures and seeds deserve more.
static const double sample_seconds = 0.01, default_solver_seconds = 1;

static const sp_option own_options[] = {
    {"time", "SECONDS", "stop after this long", 0, 0},
    {"runs", "N", "stop after N more programs", 0, 0},
    {"first", NULL, "stop at the first new finding that fails the campaign", 0, 0},
    {"seed", "N", "the programs' seed (default: the folder's last, or a random one)", 0, 0},
    {"prove", "PERCENT", "give the solver this share of the changed programs", 0, 0},
    {"engine", "builtin|libfuzzer|afl", "the last two are for the core and LLVM (default builtin)",
     0, 0},
    {"corpus", "DIR", "also check the programs here, and mutate those in IR; may be repeated", 0,
     0},
    {"known", "DIR", "leave out the faults that this campaign found; may be repeated", 0, 0},
    {"passes", "memory|all|NAMES",
     "with --target go: which to check (default the four that delete or merge)", 0, 0},
    {"baseline", "PATH", "leave out the faults that this opt, go or storeproof has too", 0, 0},
    {0},
};

typedef struct session {
    const sp_options *options;
    sp_arena arena;
    sp_campaign campaign;
    uint32_t engine;
    sp_engine_fit fit;
    sp_context ctx;
    sp_folder folder;
    sp_corpus corpus;
    sp_known known;
    const char *temporary; // the folder, where the user named none
} session;

static bool read_limits(session *s, sp_error *error) {
    const sp_options *options = s->options;
    sp_campaign *campaign = &s->campaign;
    uint64_t percent = FIXED_PROVE_PERCENT;
    if (!sp_option_seconds(options, "time", &campaign->seconds, error) ||
        !sp_option_number(options, "runs", 1, INT64_MAX, &campaign->runs, error) ||
        !sp_option_number(options, "seed", 0, INT64_MAX, &campaign->job.supply.seed, error) ||
        !sp_option_number(options, "prove", 0, 100, &percent, error) ||
        !sp_option_choice(options, "engine", "builtin|libfuzzer|afl", &s->engine, error))
        return false;
    // A fixed share makes the counts of --runs repeatable.
    bool fixed = sp_option_text(options, "prove") || campaign->runs || s->engine != BUILTIN;
    campaign->job.prove_percent = fixed ? (double)percent : SP_PROVE_BY_TIME;
    campaign->stop_at_first = sp_option_text(options, "first");
    campaign->job.repeatable = campaign->runs;
    campaign->job.fail_on = options->fail_on;
    campaign->jobs = options->jobs;
    campaign->memory = options->memory;
    return true;
}

// A finding names its opt, and is rechecked from other folders.
static const char *anchored(sp_arena *arena, const char *program) {
    if (!program || *program == '/' || !strchr(program, '/'))
        return program;
    char *here = realpath(".", NULL);
    const char *path = here ? sp_format(arena, "%s/%s", here, program) : program;
    free(here);
    return path;
}

static bool open_folder(session *s, sp_error *error) {
    return sp_open_campaign_folder(&s->arena, s->options, s->ctx.whole.text, &s->folder,
                                   &s->temporary, &s->campaign.job.supply.seed, error);
}

static bool open_context(session *s, sp_error *error) {
    const sp_options *options = s->options;
    sp_context_settings settings = {options->target, sp_option_text(options, "baseline"),
                                    options->check};
    settings.target.passes = sp_option_text(options, "passes");
    settings.target.is_fuzzed = true;
    settings.target.opt = anchored(&s->arena, settings.target.opt);
    bool sampling = !sp_option_text(options, "timeout") && !sp_option_text(options, "prove");
    const sp_compiler *compiler = sp_compiler_for(&settings.target);
    if (sp_shows_steps(compiler) && !sp_option_text(options, "timeout"))
        settings.check.timeout = compiler->source.campaign_seconds;
    else if (sampling)
        settings.check.timeout = default_solver_seconds;
    // Nothing but the checker judges such a compiler's steps.
    if (sp_shows_steps(compiler) && !sp_option_text(options, "prove"))
        s->campaign.job.prove_percent =
            compiler->source.campaign_percent > 0 ? compiler->source.campaign_percent : 100;
    if (!settings.target.text)
        return sp_fail(error, NULL, 0, "fuzz needs --target, such as core or llvm:memcpyopt,dse");
    if (!sp_context_open(&s->ctx, &settings, error))
        return false;
    const sp_target *target = s->ctx.whole.target;
    s->campaign.job.proof_seconds = sampling && !sp_names_rewrites(target) ? sample_seconds : 0;
    sp_supply *supply = &s->campaign.job.supply;
    supply->group_size = compiler->ir.rewrite ? 1
                         : target->in_process ? IN_PROCESS_GROUP
                                              : SP_MAX_GROUP;
    supply->settings = sp_settings_for(target->llvm_version, target->aim);
    if (s->engine != BUILTIN && !sp_engine_fit_of(target, &s->fit, error))
        return false;
    if (s->fit.prove_percent > 0 && !sp_option_text(options, "prove"))
        s->campaign.job.prove_percent = s->fit.prove_percent;
    return true;
}

static bool read_inputs(session *s, sp_error *error) {
    sp_words corpora = sp_option_texts(&s->arena, s->options, "corpus");
    bool read =
        sp_load_known(s->options, &s->known, error) && sp_context_prepare(&s->ctx, NULL, error);
    for (uint32_t i = 0; read && i < corpora.count; i++)
        read = sp_corpus_load(&s->corpus, corpora.at[i], &s->ctx, &s->campaign.job.supply, error);
    return read;
}

static bool open_engine(session *s, sp_error *error) {
    if (s->engine == BUILTIN)
        return true;
    sp_campaign *campaign = &s->campaign;
    sp_engine_plan plan = {.kind = s->engine == AFL ? SP_ENGINE_AFL : SP_ENGINE_LIBFUZZER,
                           .folder = s->folder.path,
                           .target = s->ctx.whole.target,
                           .fit = s->fit,
                           .supply = &campaign->job.supply,
                           .prove_percent = campaign->job.prove_percent,
                           .timeout = s->options->target.timeout,
                           .jobs = campaign->jobs};
    plan.binaries = sp_engine_binaries(&s->arena, plan.kind, sp_engine_target(&plan), error);
    campaign->engine = plan.binaries ? sp_engine_new(&plan, error) : NULL;
    return campaign->engine != NULL;
}

static sp_exit run_campaign(session *s) {
    static const char *const engines[] = {"builtin", "libfuzzer", "afl"};
    sp_trust_target(&s->ctx.settings.target);
    s->campaign.interrupted = sp_catch_interrupts(s->options);
    sp_fuzz_progress progress;
    s->campaign.listener =
        sp_fuzz_progress_begin(&progress, &s->campaign, engines[s->engine], s->options->json);
    sp_standing standing;
    sp_reach *reach = SP_NEW(&s->arena, sp_reach);
    sp_error error;
    bool ran = sp_campaign_run(&s->campaign, &standing, reach, &error);
    sp_fuzz_progress_clear(&progress);
    sp_exit status = ran ? sp_conclude_campaign(&standing) : SP_EXIT_USAGE;
    sp_fuzz_progress_end(&progress, &standing, reach);
    if (ran)
        return status;
    sp_complain(&error);
    return sp_refuse(
        "the campaign has stopped; what it kept is whole, and the same command resumes it");
}

static sp_exit run(const sp_options *options) {
    if (options->function)
        return sp_refuse("--function does not apply to fuzz, which makes its own functions");
    session s = {.options = options, .folder.lock = -1};
    s.campaign = (sp_campaign){.job.ctx = &s.ctx, .folder = &s.folder, .known = &s.known};
    sp_error error;
    bool ready = read_limits(&s, &error) && open_context(&s, &error) && read_inputs(&s, &error) &&
                 open_folder(&s, &error) && open_engine(&s, &error);
    sp_exit status = ready ? run_campaign(&s) : sp_complain(&error);
    sp_engine_free(s.campaign.engine);
    if (s.temporary && status != SP_EXIT_USAGE && !json_object_size(s.folder.findings))
        sp_disk_remove(s.temporary);
    sp_folder_close(&s.folder);
    sp_context_close(&s.ctx);
    sp_corpus_free(&s.corpus);
    sp_known_free(&s.known);
    sp_arena_free(&s.arena);
    return status;
}

const sp_command sp_command_fuzz = {
    .name = "fuzz",
    .summary = "run or resume a campaign of random programs against a target",
    .usage = "--target T [--out DIR] [--time SECONDS | --runs N]",
    .details =
        "Gives random programs to the target. Each that it changes is run on concrete inputs,\n"
        "and a share is proved. Each distinct fault is reduced and kept in DIR/findings.\n"
        "The same command resumes the campaign. Without --out, findings go to a new\n"
        "temporary folder.\n\n"
        "Exit status: 0 no finding, or only tolerated ones; 1 findings; 3 nothing was checked\n"
        "or decided, or a failure could not be reduced.\n",
    .options = own_options,
    .common = SP_USES_ALL & ~SP_USES_FUNCTION,
    .run = run,
};
