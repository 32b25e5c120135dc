// Fuzz target: the core's passes against Z3, a rewrite at a time.
#include "fuzz/targets/harness.h"
#include "verify/check.h"

static const sp_check_options options = {.timeout = 0.5, .no_runs = true, .no_vacuity_check = true};
// Engines give an input some seconds, so a program's proofs stop after this long.
static const double seconds_for_a_program = 2;

typedef struct progress {
    sp_verdict worst;
    double seconds;
} progress;

static sp_checker *checker;

static bool prove_rewrite(void *context, const sp_func *before, const sp_func *after,
                          const sp_rewrite *rewrite) {
    progress *p = context;
    if (p->seconds > seconds_for_a_program) {
        p->worst = SP_UNKNOWN;
        return false;
    }
    sp_result result = sp_check(checker, before, after, &options);
    if (result.verdict == SP_REFUTED)
        sp_harness_refuted(before, after, rewrite, result.counterexample);
    if (result.verdict < p->worst)
        p->worst = result.verdict;
    p->seconds += result.seconds;
    sp_result_free(&result);
    return true;
}

static atomic_ullong *prove(const sp_pipeline *pipeline, const sp_func *func,
                            sp_scoreboard *scores) {
    if (!sp_harness_proves(func, 100))
        return &scores->tested;
    if (!checker)
        checker = sp_checker_new();
    progress p = {SP_PROVED, 0};
    sp_error error;
    if (!sp_each_rewrite(pipeline, func, prove_rewrite, &p, &error))
        sp_harness_fail("pipeline", "invalid result");
    return p.worst == SP_PROVED    ? &scores->proved
           : p.worst == SP_BOUNDED ? &scores->bounded
                                   : &scores->unknown;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sp_harness_run(data, size, prove);
    return 0;
}
