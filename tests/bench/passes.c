// Generated programs through each pass, and through all of them in random orders: how often each
// rule fires, and the checker's verdicts. A program is proved if each of its rewrites is. An
// analysis is counted where it reports, and drop-store deletes each program's first store.
//
//   passes [PROGRAMS [PIPELINE|orders ...]]
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/text/text.h"
#include "fuzz/audit/audit.h"
#include "fuzz/generate/generate.h"
#include "verify/check.h"

enum { SEED = 4, PROGRAMS_PER_ORDER = 50, MOST_LISTED = 3 };
// The limit is of time on the clock, so a busy machine needs a longer one: TIMEOUT=SECONDS.
static const double usual_seconds = 2;

// SIGTERM ends a long run with the figures so far.
static volatile sig_atomic_t stopped;

static void stop(int signal) {
    stopped = signal;
}

typedef struct tally {
    sp_checker *checker;
    bool must_be_right;
    uint64_t index, listed;
    sp_func *before;  // as the last rewrite left this program
    sp_verdict worst; // of its rewrites
    uint64_t changed, refused, invalid, verdicts[SP_VERDICTS], rules[SP_MAX_PASS_RULES];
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
        if (sp_passes[order[i]].kind == SP_PASS_REWRITES)
            length += (size_t)snprintf(text + length, size - length, "%s%s", length ? "," : "",
                                       sp_passes[order[i]].name);
    return sp_pipeline_parse(text, &(sp_error){0});
}

// The first few rewrites that are not proved are listed, and printed if refuted or if asked for.
static bool judge(void *context, const sp_func *after, const sp_rewrite *rewrite) {
    tally *t = context;
    const char *timeout = getenv("TIMEOUT");
    double seconds_each = timeout ? strtod(timeout, NULL) : usual_seconds;
    sp_result result =
        sp_check(t->checker, t->before, after,
                 &(sp_check_options){.timeout = seconds_each, .no_vacuity_check = true});
    t->rules[rewrite->rule_index]++;
    if (t->must_be_right && result.verdict != SP_PROVED &&
        (t->listed++ < MOST_LISTED || result.verdict == SP_REFUTED)) {
        printf("  program %" PRIu64 ", %s: %s: %s\n", t->index, rewrite->rule,
               sp_verdict_name(result.verdict), result.reason);
        if (result.verdict == SP_REFUTED || getenv("SHOW_UNDECIDED"))
            sp_print_funcs(stdout, (const sp_func *[]){t->before, after}, 2);
    }
    t->worst = result.verdict == SP_PROVED ? t->worst : result.verdict;
    sp_result_free(&result);
    sp_func_free(t->before);
    t->before = sp_func_clone(after);
    return t->worst != SP_REFUTED;
}

static void try_program(const sp_pipeline *pipeline, sp_func *func, tally *t) {
    sp_core_counts made = {0};
    sp_error error;
    t->worst = SP_PROVED;
    t->before = sp_func_clone(func);
    sp_core_end end = sp_run_audited(pipeline, func, &(sp_observer){.rewrote = judge, .context = t},
                                     &made, &error);
    if (end == SP_CORE_FAILED && t->invalid++ < MOST_LISTED) {
        printf("  program %" PRIu64 ": %s\n", t->index, error.cause);
        sp_print_funcs(stdout, (const sp_func *[]){t->before}, 1);
    }
    t->refused += end == SP_CORE_REFUSED;
    t->changed += made.rewrites || made.reports;
    t->verdicts[t->worst] += made.rewrites || made.reports;
    sp_func_free(t->before);
}

// For `orders`, all passes in a new order every few programs.
static void try_programs(const char *name, uint64_t count, tally *t) {
    char passes[1024];
    bool shuffles = strcmp(name, "orders") == 0;
    snprintf(passes, sizeof passes, "%s%s", name, t->must_be_right ? "" : "=1");
    sp_pipeline *pipeline = shuffles ? NULL : sp_pipeline_parse(passes, &(sp_error){0});
    for (t->index = 0; t->index < count && !stopped && (shuffles || pipeline); t->index++) {
        if (shuffles && t->index % PROGRAMS_PER_ORDER == 0) {
            sp_pipeline_free(pipeline);
            pipeline = shuffled(t->index, passes, sizeof passes);
        }
        sp_choices choices = sp_choices_of_seed(SEED, t->index);
        sp_module *module = sp_generate(&(sp_gen_settings){.aim = passes}, &choices, NULL);
        try_program(pipeline, module->funcs.at[0], t);
        sp_module_free(module);
    }
    sp_pipeline_free(pipeline);
}

static bool measure(sp_checker *checker, const char *name, uint64_t count) {
    const sp_pass *pass = sp_pass_named(name);
    tally t = {.checker = checker, .must_be_right = !pass || pass->kind != SP_PASS_MUTATES};
    clock_t start = clock();
    try_programs(name, count, &t);
    printf("%-14s %" PRIu64 " programs, %5.1f%% %s; of those %6.2f%% proved, %" PRIu64
           " refuted, %" PRIu64 " bounded, %" PRIu64 " unknown; %" PRIu64 " refused, %" PRIu64
           " invalid; %.1f s;",
           name, t.index, 100.0 * (double)t.changed / (double)t.index,
           pass && pass->kind == SP_PASS_REPORTS ? "reported" : "changed",
           100.0 * (double)t.verdicts[SP_PROVED] / (double)t.changed, t.verdicts[SP_REFUTED],
           t.verdicts[SP_BOUNDED], t.verdicts[SP_UNKNOWN], t.refused, t.invalid,
           (double)(clock() - start) / CLOCKS_PER_SEC);
    for (uint32_t i = 0; pass && pass->kind != SP_PASS_REPORTS && pass->rules[i]; i++)
        printf(" %s %" PRIu64, pass->rules[i], t.rules[i]);
    puts("");
    fflush(stdout);
    return t.changed && !t.invalid && !(t.must_be_right && t.verdicts[SP_REFUTED]);
}

int main(int argc, char **argv) {
    uint64_t count = argc > 1 ? strtoull(argv[1], NULL, 10) : 500;
    sp_checker *checker = sp_checker_new();
    bool right = true;
    signal(SIGTERM, stop);
    for (uint32_t i = 0; argc <= 2 && i <= sp_pass_count; i++)
        right &= measure(checker, i < sp_pass_count ? sp_passes[i].name : "orders", count);
    for (int i = 2; i < argc; i++)
        right &= measure(checker, argv[i], count);
    sp_checker_free(checker);
    return !right;
}
