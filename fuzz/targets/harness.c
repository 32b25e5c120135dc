// Runs the core's passes on an engine's input, and turns a wrong rewrite into a crash. It needs
// only libc. An engine calls a plain function, so what is kept between calls is global here.
#include "fuzz/targets/harness.h"

#include <stdlib.h>
#include <string.h>

#include "core/text/text.h"
#include "verify/concrete/concrete.h"

enum { RUNS = 8, BLAME_RUNS = 256, NAME_SIZE = 32 };

static sp_pipeline *pipelines[SP_MAX_PASSES];
static uint32_t pipeline_count;
static const sp_pipeline *pipeline; // for the current function
static sp_runner *runner;
static sp_scoreboard *scores;

void sp_harness_refuted(const sp_func *before, const sp_func *after, const sp_rewrite *rewrite,
                        const sp_counterexample *found) {
    fputs("Before:\n", stderr);
    sp_print_funcs(stderr, &before, 1);
    fputs("After:\n", stderr);
    sp_print_funcs(stderr, &after, 1);
    fprintf(stderr, "%s\n", found->summary);
    sp_harness_fail(rewrite ? rewrite->pass->name : "pipeline",
                    rewrite ? rewrite->rule : "wrong result");
}

static void add_pipeline(const char *text) {
    sp_error error;
    pipelines[pipeline_count] = sp_pipeline_parse(text, &error);
    if (!pipelines[pipeline_count++])
        sp_harness_fail(SP_PASSES_VARIABLE, error.cause);
}

// One pass takes work away from the next, so each gets a pipeline of all passes that it leads.
static void add_rotation(uint32_t first) {
    char text[SP_MAX_PASSES * NAME_SIZE];
    int length = 0;
    for (uint32_t i = 0; i < sp_pass_count; i++)
        length += sprintf(text + length, "%s%.*s", i ? "," : "", NAME_SIZE - 2,
                          sp_passes[(first + i) % sp_pass_count].name);
    add_pipeline(text);
}

static void set_up(void) {
    const char *passes = getenv(SP_PASSES_VARIABLE);
    if (passes)
        add_pipeline(passes);
    for (uint32_t first = 0; !passes && first < sp_pass_count; first++)
        add_rotation(first);
    runner = sp_runner_new();
    scores = sp_harness_scoreboard();
}

static bool cover(void *original, const sp_func *func, const sp_rewrite *rewrite) {
    (void)func;
    sp_harness_cover(sp_situation(original, rewrite));
    return true;
}

static bool blame(void *whole, const sp_func *before, const sp_func *after,
                  const sp_rewrite *rewrite) {
    const sp_counterexample *found =
        sp_replay(runner, before, after, &((sp_counterexample *)whole)->input).counterexample;
    if (!found)
        found = sp_search(runner, before, after, &(sp_search_options){.runs = BLAME_RUNS})
                    .counterexample;
    if (found)
        sp_harness_refuted(before, after, rewrite, found);
    return true;
}

static void compare(const sp_func *before, const sp_func *after) {
    sp_search_options options = {.runs = RUNS, .seed = before->value_limit, .rough = true};
    sp_counterexample *found = sp_search(runner, before, after, &options).counterexample;
    if (!found)
        return;
    sp_error error;
    sp_each_rewrite(pipeline, before, blame, found, &error);
    sp_harness_refuted(before, after, NULL, found);
}

static void run_func(sp_func *func, sp_harness_prover *prove) {
    pipeline = pipelines[func->value_limit % pipeline_count];
    sp_func *after = sp_func_clone(func);
    uint64_t rewrites = 0;
    sp_error error;
    if (!sp_pipeline_run(pipeline, after, &(sp_observer){.rewrote = cover, .context = func},
                         &rewrites, &error)) {
        sp_print_funcs(stderr, (const sp_func *[]){func}, 1);
        fprintf(stderr, "%s\n", error.cause);
        sp_harness_fail("pipeline", "invalid result");
    }
    if (rewrites)
        compare(func, after);
    sp_func_free(after);
    scores->rewrites += rewrites;
    *(!rewrites ? &scores->unchanged
      : prove   ? prove(pipeline, func, scores)
                : &scores->tested) += 1;
}

void sp_harness_run(const uint8_t *data, size_t size, sp_harness_prover *prove) {
    if (!runner)
        set_up();
    sp_module *module = sp_decode_program(&sp_harness_encoding, data, size);
    for (uint32_t i = 0; i < module->funcs.count; i++)
        run_func(module->funcs.at[i], prove);
    sp_module_free(module);
}
