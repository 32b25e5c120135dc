// Generated programs through each pass, and through all of them in random orders: how often each
// rule fires, and the checker's verdict on each program that changed.
//
//   passes [PROGRAMS [PASS|orders ...]]
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/passes/passes.h"
#include "core/text/text.h"
#include "fuzz/generate/generate.h"
#include "verify/check.h"

enum { SEED = 4, PROGRAMS_PER_ORDER = 50, MOST_LISTED = 3 };
static const double seconds_each = 2;

typedef struct tally {
    uint64_t changed, invalid, verdicts[SP_UNKNOWN + 1], rules[SP_MAX_PASS_RULES];
} tally;

static bool count_rule(void *context, const sp_func *func, const sp_rewrite *rewrite) {
    (void)func;
    ((tally *)context)->rules[rewrite->rule_index]++;
    return true;
}

static sp_pipeline *shuffled(uint64_t seed, char *text, size_t size) {
    uint32_t order[SP_MAX_PASSES] = {0};
    size_t length = 0;
    for (uint32_t i = 0; i < sp_pass_count; i++) {
        uint32_t place = (uint32_t)(sp_hash_mix(sp_hash_mix(seed, i), 0) % (i + 1));
        order[i] = order[place];
        order[place] = i;
    }
    for (uint32_t i = 0; i < sp_pass_count; i++)
        length += (size_t)snprintf(text + length, size - length, "%s%s", i ? "," : "",
                                   sp_passes[order[i]].name);
    return sp_pipeline_parse(text, &(sp_error){0});
}

// A failure is printed in full, and the first few undecided programs by their numbers.
static void judge(sp_checker *checker, tally *t, uint64_t index, const char *passes,
                  const sp_func *before, const sp_func *after) {
    sp_result result =
        sp_check(checker, before, after, &(sp_check_options){.timeout = seconds_each});
    if (t->verdicts[result.verdict]++ < MOST_LISTED && result.verdict != SP_PROVED) {
        printf("  program %" PRIu64 " under %s: %s: %s\n", index, passes,
               sp_verdict_name(result.verdict), result.reason);
        if (result.verdict == SP_REFUTED || getenv("SHOW_UNDECIDED"))
            sp_print_module(stdout, before->module);
    }
    sp_result_free(&result);
}

// With `pass` NULL, all passes in a new order every few programs. Each pass's work is checked.
static void try_programs(sp_checker *checker, const sp_pass *pass, uint64_t count, tally *t) {
    char passes[1024];
    sp_error error;
    snprintf(passes, sizeof passes, "%s", pass ? pass->name : "");
    sp_pipeline *pipeline = pass ? sp_pipeline_parse(passes, &error) : NULL;
    for (uint64_t index = 0; index < count; index++) {
        if (!pass && index % PROGRAMS_PER_ORDER == 0) {
            sp_pipeline_free(pipeline);
            pipeline = shuffled(index, passes, sizeof passes);
        }
        sp_choices choices = sp_choices_of_seed(SEED, index);
        sp_module *module = sp_generate(&(sp_gen_settings){.aim = passes}, &choices, NULL);
        sp_func *after = sp_func_clone(module->funcs.at[0]);
        uint64_t rewrites = 0;
        if (!sp_pipeline_run(pipeline, after, &(sp_observer){count_rule, t}, &rewrites, &error)) {
            printf("  program %" PRIu64 ": %s\n", index, error.cause);
            t->invalid++;
        } else if (rewrites) {
            t->changed++;
            judge(checker, t, index, passes, module->funcs.at[0], after);
        }
        sp_func_free(after);
        sp_module_free(module);
    }
    sp_pipeline_free(pipeline);
}

static bool measure(sp_checker *checker, const sp_pass *pass, uint64_t count) {
    tally t = {0};
    clock_t start = clock();
    try_programs(checker, pass, count, &t);
    printf("%-14s %" PRIu64 " programs, %5.1f%% changed; of those %6.2f%% proved, %" PRIu64
           " refuted, %" PRIu64 " bounded, %" PRIu64 " unknown; %.0f s;",
           pass ? pass->name : "orders", count, 100.0 * (double)t.changed / (double)count,
           100.0 * (double)t.verdicts[SP_PROVED] / (double)t.changed, t.verdicts[SP_REFUTED],
           t.verdicts[SP_BOUNDED], t.verdicts[SP_UNKNOWN],
           (double)(clock() - start) / CLOCKS_PER_SEC);
    for (uint32_t i = 0; pass && pass->rules[i]; i++)
        printf(" %s %" PRIu64, pass->rules[i], t.rules[i]);
    puts("");
    fflush(stdout);
    return !t.invalid && !t.verdicts[SP_REFUTED];
}

int main(int argc, char **argv) {
    uint64_t count = argc > 1 ? strtoull(argv[1], NULL, 10) : 500;
    sp_checker *checker = sp_checker_new();
    bool right = true;
    for (uint32_t i = 0; argc <= 2 && i <= sp_pass_count; i++)
        right &= measure(checker, i < sp_pass_count ? &sp_passes[i] : NULL, count);
    for (int i = 2; i < argc; i++)
        right &= measure(checker, sp_pass_named(argv[i]), count);
    sp_checker_free(checker);
    return !right;
}
