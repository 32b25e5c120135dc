// The register machine: programs proved a second, whether the direct interpreter and the lifting
// agree, and whether runs can refute what the prover proves of damaged code.
// Arguments: the programs for each of the three (default 10000, 100000 and 5000).
#include "tests/support/machine.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "bridge/system/stopwatch.h"

enum { LEAST_A_SECOND = 300, MOST_MEGABYTES = 200 };

static machine_bench open_context(const char *passes) {
    sp_error error;
    machine_bench ctx = {.pipeline = sp_mach_pipeline_parse(passes, &error)};
    if (!ctx.pipeline)
        abort();
    return ctx;
}

static void close_context(machine_bench *ctx) {
    sp_mach_checker_close(&ctx->checker);
    sp_mach_pipeline_free((sp_mach_pipeline *)ctx->pipeline);
}

static bool measure_proofs(const char *passes, uint64_t programs) {
    uint64_t began = sp_cpu_microseconds(), steps = 0, verdicts[SP_VERDICTS] = {0};
    examine_generated(passes, 0, programs, 1, &steps, verdicts);
    uint64_t proved = verdicts[SP_PROVED], faults = verdicts[SP_REFUTED];
    double rate = 1e6 * (double)proved / (double)(sp_cpu_microseconds() - began);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%s: %" PRIu64 " of %" PRIu64 " programs changed and proved, in %" PRIu64
           " runs of passes; %" PRIu64 " faults; %.0f proved a second; peak memory %ld MB\n",
           passes, proved, programs, steps, faults, rate, usage.ru_maxrss / 1000);
    return !faults && rate >= (double)LEAST_A_SECOND && usage.ru_maxrss / 1000 < MOST_MEGABYTES;
}

static bool measure_agreement(bool big_endian, uint64_t programs) {
    sp_runner *runner = sp_runner_new();
    agreement counts = {0};
    for (uint64_t index = 0; index < programs; index++)
        compare_interpreters(runner, index, big_endian, &counts);
    printf("%s-endian: the interpreters disagree on %" PRIu64 " of %" PRIu64 " programs; %" PRIu64
           " return, %" PRIu64 " are undefined at the same instruction, %" PRIu64 " run too long\n",
           big_endian ? "big" : "little", counts.disagreed, programs, counts.returned,
           counts.undefined, counts.too_long);
    sp_runner_free(runner);
    return !counts.disagreed;
}

static bool measure_mutants(const char *passes, uint64_t programs) {
    machine_bench ctx = open_context(passes);
    mutants counts = {0};
    for (uint64_t index = 0; index < programs; index++)
        check_mutant(&ctx, passes, index, &counts);
    printf("damaged after %s: %" PRIu64 " refuted by runs, of which the prover proves %" PRIu64
           "; %" PRIu64 " harmless and proved; %" PRIu64 " neither\n",
           passes, counts.verdicts[SP_REFUTED], counts.wrong_proofs, counts.verdicts[SP_PROVED],
           counts.verdicts[SP_UNKNOWN]);
    close_context(&ctx);
    return !counts.wrong_proofs;
}

int main(int argc, char **argv) {
    uint64_t sizes[] = {10000, 100000, 5000};
    for (int i = 1; i < argc && i <= 3; i++)
        sizes[i - 1] = strtoull(argv[i], NULL, 10);
    bool good = true;
    for (int second = 0; second < 2 && sizes[0]; second++)
        good &= measure_proofs(second ? "lower" : "peepholes", sizes[0]);
    for (int second = 0; second < 2 && sizes[1]; second++)
        good &= measure_agreement(second, sizes[1]);
    for (int second = 0; second < 2 && sizes[2]; second++)
        good &= measure_mutants(second ? "lower" : "peepholes", sizes[2]);
    return !good;
}
