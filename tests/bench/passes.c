// Generated programs through each pass, and through all of them in random orders: how often each
// rule fires, and the checker's verdicts. A program is proved if each of its rewrites is.
//
//   passes [PROGRAMS [PASS|orders ...]]
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/passes/passes.h"
#include "core/text/text.h"
#include "fuzz/campaign/rewrites.h"
#include "fuzz/generate/generate.h"
#include "verify/check.h"

enum { SEED = 4, PROGRAMS_PER_ORDER = 50, MOST_LISTED = 3 };
// Whether before is ever defined changes no verdict, and asking would take most of the time.
static const sp_check_options options = {.timeout = 2, .no_vacuity_check = true};

typedef struct tally {
    sp_checker *checker;
    uint64_t index, listed;
    sp_verdict worst; // of this program's rewrites
    bool rewritten;
    uint64_t changed, invalid, verdicts[SP_UNKNOWN + 1], rules[SP_MAX_PASS_RULES];
} tally;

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

// The first few rewrites that are not proved are listed, and printed if refuted or if asked for.
static bool judge(void *context, const sp_func *before, const sp_func *after,
                  const sp_rewrite *rewrite) {
    tally *t = context;
    sp_result result = sp_check(t->checker, before, after, &options);
    t->rules[rewrite->rule_index]++;
    t->rewritten = true;
    if (result.verdict == SP_REFUTED ||
        (result.verdict != SP_PROVED && t->listed++ < MOST_LISTED)) {
        printf("  program %" PRIu64 ", %s: %s: %s\n", t->index, rewrite->rule,
               sp_verdict_name(result.verdict), result.reason);
        if (result.verdict == SP_REFUTED || getenv("SHOW_UNDECIDED"))
            sp_print_funcs(stdout, (const sp_func *[]){before, after}, 2);
    }
    t->worst = result.verdict == SP_PROVED ? t->worst : result.verdict;
    sp_result_free(&result);
    return t->worst != SP_REFUTED;
}

// With `pass` NULL, all passes in a new order every few programs.
static void try_programs(const sp_pass *pass, uint64_t count, tally *t) {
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
        t->index = index;
        t->worst = SP_PROVED;
        t->rewritten = false;
        if (!sp_each_rewrite(pipeline, module->funcs.at[0], judge, t, &error)) {
            printf("  program %" PRIu64 ": %s\n", index, error.cause);
            t->invalid++;
        }
        t->changed += t->rewritten;
        t->verdicts[t->worst] += t->rewritten;
        sp_module_free(module);
    }
    sp_pipeline_free(pipeline);
}

static bool measure(sp_checker *checker, const sp_pass *pass, uint64_t count) {
    tally t = {.checker = checker};
    clock_t start = clock();
    try_programs(pass, count, &t);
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
