// LLVM's passes: those of its library in this process, and those of the user's own `opt`.
#include <stdlib.h>

#include "bridge/compiler.h"
#include "bridge/llvm/export.h"
#include "bridge/llvm/pipeline.h"
#include "bridge/llvm/target/demo.h"
#include "bridge/llvm/target/host.h"
#include "bridge/llvm/target/lineups.h"
#include "bridge/llvm/target/opt.h"
#include "bridge/llvm/target/reproducer.h"
#include "bridge/llvm/target/watch.h"
#include "bridge/llvm/watch/dumps.h"
#include "bridge/llvm/watch/plugin_file.h"
#include "core/base/format.h"
#include "core/base/words.h"

#define PREFIX "llvm:"

// At most one is set.
typedef struct watcher {
    const char *plugin;
    sp_dump_reader *dumps;
} watcher;

static bool claims_linked(const sp_target_spec *spec) {
    return sp_starts_with(spec->text, PREFIX);
}

static bool claims_opt(const sp_target_spec *spec) {
    return claims_linked(spec) && spec->opt;
}

static bool probe_own_llvm(sp_target *target, sp_error *error) {
    target->version = sp_llvm_version();
    target->llvm_version = SP_LLVM_NEWEST;
    target->own = sp_open_host(&target->arena, &target->spec, error);
    if (!target->own)
        return false;
    sp_llvm *empty = sp_llvm_read("", SP_PROBE_MODULE, strlen(SP_PROBE_MODULE), error);
    bool known = empty && sp_llvm_run_hosted(empty, target->whole.text, target->own, error) !=
                              SP_LLVM_BAD_PIPELINE;
    sp_llvm_free(empty);
    return known;
}

static sp_target_step step_of(sp_arena *arena, const sp_llvm_pass *pass) {
    return (sp_target_step){pass->name, sp_format(arena, "llvm:%s", pass->text), pass->text,
                            pass->sees_callees, pass->watched};
}

// A pipeline that cannot be spelt out stays whole.
static void add_passes(sp_target *target, const sp_target_step *step) {
    sp_llvm_pipeline parts = {0};
    const char *spelt = step->watched && !sp_llvm_is_function_pass(step->name)
                            ? sp_spell_pipeline(&target->arena, target, step->text)
                            : NULL;
    if (!spelt || !sp_llvm_split_spelt_pipeline(&target->arena, spelt, &parts)) {
        SP_PUSH(&target->arena, target->passes, *step);
        return;
    }
    for (uint32_t i = 0; i < parts.count; i++)
        SP_PUSH(&target->arena, target->passes, step_of(&target->arena, &parts.at[i]));
}

// What `opt` prints is too slow to be worth it for a single pass.
static void open_pipelines(sp_target *target) {
    bool asked = false;
    for (uint32_t i = 0; i < target->steps.count; i++) {
        sp_target_step *step = &target->steps.at[i];
        if (step->watched && !asked)
            target->takes_plugin = sp_takes_plugin(target);
        asked |= step->watched != NULL;
        if (!target->takes_plugin && (!target->spec.opt || sp_llvm_is_function_pass(step->name)))
            step->watched = NULL;
        add_passes(target, step);
    }
}

static bool open_llvm(sp_target *target, sp_error *error) {
    const char *passes = target->spec.text + strlen(PREFIX);
    sp_llvm_pipeline pipeline = {0};
    if (!sp_llvm_available(error) ||
        !sp_llvm_split_pipeline(&target->arena, passes, &pipeline, error))
        return false;
    for (uint32_t i = 0; i < pipeline.count; i++) {
        SP_PUSH(&target->arena, target->steps, step_of(&target->arena, &pipeline.at[i]));
        target->whole.sees_callees |= pipeline.at[i].sees_callees;
    }
    target->whole.name = pipeline.count == 1 ? pipeline.at[0].name : passes;
    target->aim = target->whole.text = passes;
    target->lineups = strcmp(passes, SP_WATCH_MEMORY) ? NULL : &sp_llvm_memory_lineups;
    if (!(target->spec.opt ? sp_opt_probe : probe_own_llvm)(target, error))
        return false;
    target->title = sp_format(&target->arena, "LLVM %s", target->version);
    open_pipelines(target);
    return true;
}

// The baseline gets the target's arguments but for its plugins, and none if it refuses those.
static bool baseline(sp_arena *arena, const char *path, sp_target_spec *spec, sp_error *error) {
    sp_words args = {0};
    for (uint32_t i = 0; i < spec->opt_arg_count; i++) {
        const char *arg = spec->opt_args[i], *name = arg + strspn(arg, "-");
        size_t length = strcspn(name, "=");
        if (name > arg && sp_among_words(" load load-pass-plugin ", name, length))
            i += !name[length];
        else
            SP_PUSH(arena, args, arg);
    }
    *spec = (sp_target_spec){PREFIX "verify", path, args.at, args.count, .timeout = spec->timeout};
    sp_target *probe = sp_target_open(spec, error);
    if (!probe && args.count) {
        spec->opt_arg_count = 0;
        probe = sp_target_open(spec, error);
    }
    sp_target_close(probe);
    return probe;
}

static sp_target_outcome apply(const sp_filter_job *job, bool in_place) {
    const watcher *w = job->watcher;
    sp_llvm *llvm = in_place ? job->before->llvm : sp_llvm_clone(job->before->llvm);
    sp_error error;
    sp_llvm_host host = *(const sp_llvm_host *)job->target->own;
    host.watches = w && w->plugin;
    if (host.watches)
        host.run = sp_plugin_function(w->plugin, SP_PLUGIN_RUN);
    sp_llvm_outcome ran = sp_llvm_run_hosted(llvm, job->step->text, &host, &error);
    if (ran == SP_LLVM_RAN)
        return (sp_target_outcome){.after = sp_program_of_llvm(job->output_name, llvm)};
    sp_llvm_free(llvm);
    return sp_filter_failure(ran == SP_LLVM_INVALID ? SP_TARGET_INVALID : SP_TARGET_REJECTED, "%s",
                             error.cause);
}

static void hear_dumps(void *context, const char *bytes, size_t size) {
    sp_dumps_feed(context, bytes, size);
}

static sp_child_result start_opt(const sp_filter_job *job, sp_child child) {
    const watcher *w = job->watcher;
    sp_program *before = job->before;
    child.input = before->data ? before->data : sp_program_text(before);
    child.input_size = before->size;
    const sp_target *target = job->target;
    sp_arena arena = {0};
    sp_words more = {0};
    if (w && w->dumps) {
        child.hear = hear_dumps;
        child.context = w->dumps;
        sp_words options = SP_WORDS("-debug-pass-manager", SP_DUMP_OPTIONS);
        for (uint32_t i = 0; i < options.count; i++)
            SP_PUSH(&arena, more, options.at[i]);
    } else if (w && w->plugin) {
        const char *load = sp_format(&arena, "-load-pass-plugin=%s", w->plugin);
        SP_PUSH(&arena, more, load);
    }
    const char *layout = sp_opt_layout_flag(&arena, &target->spec, target->llvm_version, before);
    if (layout)
        SP_PUSH(&arena, more, layout);
    sp_child_result result = sp_opt_run(target, job->step->text, more, child);
    sp_arena_free(&arena);
    return result;
}

static const sp_target_step no_pass = {.name = "reading", .text = "verify"};

// An opt that fails even with no pass to run has refused the input.
static bool opt_refuses(const sp_filter_job *job, const sp_child_result *result) {
    (void)result;
    sp_filter_job idle = {job->target, &no_pass, .before = job->before};
    sp_child_result again = start_opt(&idle, (sp_child){.timeout = job->target->spec.timeout});
    free(again.output);
    return again.end == SP_CHILD_EXITED && again.code;
}

// An opt takes the data layout from its arguments or from the triple, where the file has none, and
// gives functions the features that its arguments name. The first pass must not be blamed for that.
static const sp_target_step *opt_reading(const sp_target *target, sp_program *program) {
    static const char *const settings[] = {"triple", "layout", "-mattr", "-mcpu"};
    for (size_t i = 0; i < SP_COUNT_OF(settings); i++)
        if (sp_opt_is_given(&target->spec, settings[i]))
            return &no_pass;
    const char *layout = program->llvm ? sp_llvm_unstated_layout(program->llvm) : NULL;
    return layout && (*layout || sp_program_module(program, false)->triple) ? &no_pass : NULL;
}

// Watching takes time, and its dumps crowd out an error. So only a run without it shows a failure.
static sp_target_outcome watch(sp_filter_job job, sp_pass_runs *runs) {
    const char *watched = job.step->watched;
    sp_plugin plugin = {0};
    watcher w = {0};
    if (job.target->takes_plugin &&
        sp_plugin_open(&plugin, sp_format(&runs->arena, "%s," SP_WATCH_BLAME, watched)))
        w.plugin = plugin.path;
    else if (job.target->spec.opt)
        w.dumps = sp_dumps_open(runs, watched);
    job.watcher = &w;
    sp_target_outcome outcome = sp_filter_run_in_child(&job);
    if (w.plugin)
        sp_plugin_read_log(&plugin, runs);
    if (w.dumps) {
        sp_dumps_close(w.dumps, outcome.after ? sp_program_text(outcome.after) : outcome.output);
        runs->pipelines = outcome.after && runs->last_begun;
    }
    sp_plugin_close(&plugin);
    if (outcome.after)
        return outcome;
    sp_target_outcome_free(&outcome);
    job.watcher = NULL;
    return sp_filter_run_in_child(&job);
}

static bool fits_engines(const sp_target *target, sp_engine_fit *fit, sp_error *error) {
    *fit = (sp_engine_fit){"fuzz_opt", "fuzz_opt", target->spec.text, sp_llvm_chosen(),
                           .prove_percent = 1};
    return sp_text_equal(target->version, sp_llvm_version()) ||
           sp_fail(error, NULL, 0,
                   "libFuzzer and AFL++ run LLVM in process, and this opt is not of the library, "
                   "which is %s: leave out --opt, and give --llvm for another",
                   sp_llvm_version());
}

#define SHARED                                                                                     \
    .watch = watch, .fits_engines = fits_engines, .command = sp_opt_command,                       \
    .test_of = sp_lit_test, .verifies_output = true

const sp_compiler sp_llvm_compiler = {
    "llvm:PASSES",
    claims_linked,
    open_llvm,
    .baseline = baseline,
    .takes_opt = true,
    .demonstrate = sp_opt_demonstrate,
    .ir = {.apply = apply, SHARED},
};

const sp_compiler sp_opt_compiler = {
    NULL,
    claims_opt,
    open_llvm,
    .baseline = baseline,
    .takes_opt = true,
    .demonstrate = sp_opt_demonstrate,
    .ir = {.start = start_opt, .refuses = opt_refuses, .reading = opt_reading, SHARED},
};
