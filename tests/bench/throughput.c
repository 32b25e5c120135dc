// The core on generated programs of about 20 memory ops, on one core: how fast they are generated,
// optimized and run, and how fast and how completely each rewrite is proved with the cache off.
//
//   throughput [PROGRAMS_TO_PROVE [PROGRAMS_TO_RUN]]
#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#include "tests/support/pairs.h"
#include "verify/check.h"

enum { SEED = 1, MOST_LISTED = 10 };

static double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static sp_module *program(uint64_t index) {
    sp_choices choices = sp_choices_of_seed(SEED, index);
    return sp_generate(&(sp_gen_settings){0}, &choices, NULL);
}

static void time_generating(uint64_t count) {
    double start = cpu_seconds();
    for (uint64_t index = 0; index < count; index++)
        sp_module_free(program(index));
    printf("%.0f programs a second generated\n", (double)count / (cpu_seconds() - start));
}

static bool time_running(const sp_pipeline *pipeline, uint64_t count) {
    sp_runner *runner = sp_runner_new();
    uint64_t defined = 0, faults = 0;
    double start = cpu_seconds();
    for (uint64_t index = 0; index < count; index++) {
        sp_module *module = program(index);
        sp_func *before = module->funcs.at[0], *after = sp_func_clone(before);
        sp_error error;
        faults += !sp_pipeline_run(pipeline, after, NULL, NULL, &error);
        sp_comparison runs = sp_search(runner, before, after, &(sp_search_options){.runs = 1});
        defined += runs.before_defined;
        if (runs.counterexample && faults++ < MOST_LISTED)
            printf("program %" PRIu64 ": %s\n", index, runs.counterexample->summary);
        sp_counterexample_free(runs.counterexample);
        sp_func_free(after);
        sp_module_free(module);
    }
    printf("%.0f programs a second generated, optimized and run on one input: %" PRIu64
           " programs, %.1f%% defined on it, %" PRIu64 " refuted\n",
           (double)count / (cpu_seconds() - start), count, 100.0 * (double)defined / (double)count,
           faults);
    sp_runner_free(runner);
    return !faults;
}

typedef struct prover {
    sp_checker *checker;
    sp_func *last; // as the previous rewrite left it
    uint64_t index, listed, unasked;
    uint64_t verdicts[2][SP_VERDICTS]; // without and with loops
} prover;

static bool prove_rewrite(void *context, const sp_func *func, const sp_rewrite *rewrite) {
    prover *p = context;
    sp_check_options options = {.timeout = 10, .no_cache = true, .no_vacuity_check = true};
    sp_result result = sp_check(p->checker, p->last, func, &options);
    bool loops = has_loop(p->last);
    p->verdicts[loops][result.verdict]++;
    p->unasked += result.verdict == SP_PROVED && !result.queries;
    if (result.verdict != SP_PROVED && (!loops || result.verdict == SP_REFUTED) &&
        p->listed++ < MOST_LISTED)
        printf("program %" PRIu64 ", %s: %s: %s\n", p->index, rewrite->rule,
               sp_verdict_name(result.verdict), result.reason);
    sp_result_free(&result);
    sp_func_free(p->last);
    p->last = sp_func_clone(func);
    return true;
}

static bool time_proving(const sp_pipeline *pipeline, uint64_t count) {
    prover p = {.checker = sp_checker_new()};
    bool valid = true;
    double start = cpu_seconds();
    for (; p.index < count; p.index++) {
        sp_module *module = program(p.index);
        sp_error error;
        p.last = sp_func_clone(module->funcs.at[0]);
        valid = sp_pipeline_run(pipeline, module->funcs.at[0],
                                &(sp_observer){.rewrote = prove_rewrite, .context = &p}, NULL,
                                &error) &&
                valid;
        sp_func_free(p.last);
        sp_module_free(module);
    }
    uint64_t proved = p.verdicts[0][SP_PROVED] + p.verdicts[1][SP_PROVED];
    printf("%.0f rewrites of dse and memcombine a second proved through Z3, in %" PRIu64
           " programs; %" PRIu64 " more rewrites needed no query\n",
           (double)(proved - p.unasked) / (cpu_seconds() - start), count, p.unasked);
    for (uint32_t loops = 0; loops < 2; loops++) {
        printf("  %-14s", loops ? "with loops" : "without loops");
        for (uint32_t i = SP_VERDICTS; i--;)
            printf(" %7" PRIu64 " %s", p.verdicts[loops][i], sp_verdict_name((sp_verdict)i));
        printf("\n");
    }
    sp_checker_free(p.checker);
    return valid && !p.verdicts[0][SP_REFUTED] && !p.verdicts[1][SP_REFUTED];
}

int main(int argc, char **argv) {
    uint64_t to_prove = argc > 1 ? strtoull(argv[1], NULL, 10) : 1000;
    uint64_t to_run = argc > 2 ? strtoull(argv[2], NULL, 10) : 100000;
    sp_error error;
    sp_pipeline *whole = sp_pipeline_parse(NULL, &error);
    sp_pipeline *stores = sp_pipeline_parse("dse,memcombine", &error);
    bool right = whole && stores;
    if (right && to_run) {
        time_generating(to_run);
        right = time_running(whole, to_run);
    }
    if (stores && to_prove)
        right = time_proving(stores, to_prove) && right;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld MB at most\n", usage.ru_maxrss / 1024);
    sp_pipeline_free(whole);
    sp_pipeline_free(stores);
    return !right;
}
