// Runs the core's passes on an engine's input, and turns a wrong rewrite into a crash. It needs
// only libc. An engine calls a plain function, so what is kept between calls is global here.
#include "fuzz/targets/harness.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/text/text.h"
#include "fuzz/campaign/encoding.h"
#include "verify/concrete/concrete.h"

enum { SITUATIONS = 4096, RUNS = 8, BLAME_RUNS = 256, NAME_SIZE = 32 };

__attribute__((used, section("__libfuzzer_extra_counters"))) static uint8_t situations[SITUATIONS];
// Where AFL++'s runtime is linked: this sets a byte of its coverage map.
extern void afl_mark(uint8_t value, uint32_t index) __asm__("__afl_coverage_interesting")
    __attribute__((weak));
extern uint32_t afl_map_size __asm__("__afl_map_size") __attribute__((weak));

static sp_pipeline *pipelines[SP_MAX_PASSES];
static uint32_t pipeline_count;
static const sp_pipeline *pipeline; // for the current function
static sp_runner *runner;
static sp_scoreboard unwatched, *scores = &unwatched;

void sp_harness_fail(const char *where, const char *what) {
    uint64_t hash =
        sp_hash_mix(sp_hash_bytes(where, strlen(where)), sp_hash_bytes(what, strlen(what)));
    // ClusterFuzz reads this as a failed check. A failed assertion it would file as a security bug.
    fprintf(stderr, "[FATAL:storeproof] Check failed: %s: %s FuzzerHash=%08x\n", where, what,
            (unsigned)hash);
    abort();
}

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
    const char *path = getenv(SP_SCOREBOARD_VARIABLE);
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    void *shared = mmap(NULL, sizeof *scores, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (shared != MAP_FAILED)
        scores = shared;
    close(fd);
}

static bool cover(void *original, const sp_func *func, const sp_rewrite *rewrite) {
    (void)func;
    uint64_t situation = sp_situation(original, rewrite) % SITUATIONS;
    situations[situation] = 1;
    if (afl_mark && &afl_map_size)
        afl_mark(1, (uint32_t)(situation % afl_map_size));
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
    sp_module *module = sp_decode_program(data, size);
    for (uint32_t i = 0; i < module->funcs.count; i++)
        run_func(module->funcs.at[i], prove);
    sp_module_free(module);
}
