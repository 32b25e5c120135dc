// The summary keeps programs that were only run apart from those that were proved: the first is
// evidence, and the second holds for every input.
#include "cli/fuzz/progress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/fuzz/outcome.h"

enum { WIDTH = 100, LINE_SIZE = 256 };
static const double LOG_SECONDS = 2, LONGEST_LOG_SECONDS = 60;

void sp_fuzz_progress_clear(sp_fuzz_progress *progress) {
    if (progress->line_drawn)
        fprintf(stderr, "\r%*s\r", progress->line_drawn, "");
    progress->line_drawn = 0;
}

static void show_progress(void *context, const sp_standing *standing) {
    sp_fuzz_progress *progress = context;
    double seconds = standing->seconds;
    if (seconds < progress->next_progress)
        return;
    // A log gets its lines ever less often, down to one a minute.
    double pause = seconds / 5 > LONGEST_LOG_SECONDS ? LONGEST_LOG_SECONDS : seconds / 5;
    progress->next_progress = seconds + (progress->terminal ? 0.2 : pause + LOG_SECONDS);
    const sp_counts *c = &standing->counts;
    char line[LINE_SIZE];
    snprintf(line, sizeof line,
             "%4.0f s  %" PRIu64 " programs (%.0f/s), %" PRIu64 " changed, %" PRIu64
             " proved, %" PRIu64 " refuted, %u findings",
             seconds, c->programs, (double)c->programs / seconds, c->changed, c->proved, c->refuted,
             standing->findings);
    if (!progress->terminal) {
        fprintf(stderr, "%s\n", line);
        return;
    }
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    int width = window.ws_col ? window.ws_col - 1 : WIDTH;
    int covered = progress->line_drawn < width ? progress->line_drawn : width;
    progress->line_drawn = fprintf(stderr, "\r%-*.*s", covered, width, line) - 1;
}

static void show_finding(void *context, const json_t *facts) {
    sp_fuzz_progress *progress = context;
    sp_fuzz_progress_clear(progress);
    fputs("found a new ", stderr);
    sp_print_finding(stderr, progress->campaign->folder, facts);
}

static void show_warning(void *context, const char *message) {
    sp_fuzz_progress_clear(context);
    fputs("storeproof: warning: ", stderr);
    sp_print_plain(stderr, message);
    fputc('\n', stderr);
}

sp_listener sp_fuzz_progress_begin(sp_fuzz_progress *progress, const sp_campaign *campaign,
                                   const char *engine, bool json) {
    bool terminal = sp_is_terminal(stderr);
    *progress =
        (sp_fuzz_progress){campaign, engine, json, terminal, 0, terminal ? 0.2 : LOG_SECONDS};
    const sp_subject *subject = &campaign->job.ctx->whole;
    uint64_t earlier = sp_ledger_counts(campaign->folder->ledger).programs;
    fputs("fuzzing ", stderr);
    sp_print_plain(stderr, subject->text);
    if (subject->target->title)
        fprintf(stderr, " (%s)", subject->target->title);
    fprintf(stderr, " with seed %" PRIu64 ", engine %s, %u job%s", campaign->job.supply.seed,
            engine, campaign->jobs, campaign->jobs == 1 ? "" : "s");
    if (earlier)
        fprintf(stderr, "; resuming after %" PRIu64 " programs", earlier);
    fputs(campaign->seconds > 0 || campaign->runs ? "\n" : "; Ctrl-C ends it\n", stderr);
    return (sp_listener){show_progress, show_finding, show_warning, progress};
}

static json_t *reach_json(const sp_reach *reach) {
    json_t *features = json_object(), *shapes = json_object(), *rules = json_object();
    for (sp_feature f = 0; reach->generator.programs && f < SP_FEATURE_COUNT; f++)
        json_object_set_new(features, sp_feature_name(f),
                            json_integer((json_int_t)reach->generator.features[f]));
    for (uint32_t s = 0; reach->generator.programs && sp_shape_name(s); s++)
        json_object_set_new(shapes, sp_shape_name(s),
                            json_integer((json_int_t)reach->generator.shapes[s]));
    for (uint32_t slot = 0; slot < SP_RULE_SLOTS; slot++) {
        if (!reach->rules[slot])
            continue;
        const sp_pass *pass = &sp_passes[slot / SP_MAX_PASS_RULES];
        char name[LINE_SIZE];
        snprintf(name, sizeof name, "%s/%s", pass->name, pass->rules[slot % SP_MAX_PASS_RULES]);
        json_object_set_new(rules, name, json_integer((json_int_t)reach->rules[slot]));
    }
    return json_pack("{so so so si}", "features", features, "shapes", shapes, "rules", rules,
                     "situations", (int)sp_reach_situations(reach));
}

static void print_json(const sp_fuzz_progress *progress, const sp_standing *standing,
                       const sp_counts *total, json_t *reach) {
    const sp_campaign *campaign = progress->campaign;
    json_t *line = json_pack("{so ss sI si}", "target", sp_json_text(campaign->job.ctx->whole.text),
                             "engine", progress->engine, "seed",
                             (json_int_t)campaign->job.supply.seed, "known", (int)standing->known);
    sp_findings_to_json(standing, line);
    sp_counts_to_json(total, line);
    json_t *run = json_object();
    sp_counts_to_json(&standing->counts, run);
    json_object_set_new(line, "seconds", json_real(standing->seconds));
    json_object_set_new(line, "this_run", run);
    json_object_set(line, "reached", reach);
    sp_print_json(stdout, line);
    json_decref(line);
}

// Each count as a percentage of `whole`, or with 0 as it is.
static void print_tallies(const char *title, json_t *tallies, uint64_t whole) {
    if (!json_object_size(tallies))
        return;
    int column = printf("%s", title);
    const char *name, *comma = "";
    const json_t *count;
    json_object_foreach(tallies, name, count) {
        char item[LINE_SIZE];
        double number = json_number_value(count);
        int length = snprintf(item, sizeof item, " %s %.0f%s", name,
                              whole ? 100 * number / (double)whole : number, whole ? "%" : "");
        column += printf("%s", comma);
        if (column + length >= WIDTH)
            column = printf("\n ") - 1;
        column += printf("%s", item);
        comma = ",";
    }
    putchar('\n');
}

static void print_reach(const sp_reach *reach, const json_t *json) {
    print_tallies("features:", json_object_get(json, "features"), reach->generator.programs);
    char title[LINE_SIZE];
    snprintf(title, sizeof title,
             "rules, in %.0f situations:", json_number_value(json_object_get(json, "situations")));
    print_tallies(title, json_object_get(json, "rules"), 0);
}

static void print_speed(const sp_counts *c) {
    if (!c->programs || !c->run_microseconds)
        return;
    printf("speed on one core: %.0f programs a second generated, optimized and run",
           (double)c->programs * 1e6 / (double)c->run_microseconds);
    if (c->solver_microseconds)
        printf("; %.0f a second proved", (double)c->proved * 1e6 / (double)c->solver_microseconds);
    putchar('\n');
}

static void print_count(uint64_t count, const char *meaning) {
    if (count)
        printf("%10" PRIu64 " %s\n", count, meaning);
}

static void print_counts(const sp_campaign *campaign, const sp_counts *c) {
    char proved[LINE_SIZE] = "proved right for every input";
    if (c->rewrites_proved)
        snprintf(proved, sizeof proved,
                 "proved right for every input, a rewrite at a time (%" PRIu64 " rewrites proved)",
                 c->rewrites_proved);
    print_count(c->changed, campaign->job.ctx->settings.baseline
                                ? "programs rewritten otherwise than by the baseline:"
                                : "programs rewritten:");
    print_count(c->proved, proved);
    print_count(c->tested, "only tested: concrete runs showed no difference");
    print_count(c->bounded, "bounded: no difference in a loop's first iterations, and no proof");
    print_count(c->unknown, "unknown: out of time, or not modelled");
    print_count(c->refuted, "refuted");
    sp_counts split = *c;
    for (sp_harm harm = 0; harm < SP_HARMS; harm++)
        if (*sp_counts_of_harm(&split, harm))
            printf("%16" PRIu64 " %s\n", *sp_counts_of_harm(&split, harm), sp_harm_name(harm));
    print_count(c->crashes, "programs crashed the target");
    print_count(c->hangs, "programs hung the target");
    print_count(c->invalid, "programs came back as invalid IR");
    print_count(c->rejected, "programs were refused by the target, or cannot be written for it");
    print_count(c->as_baseline, "programs rewritten just as by the baseline");
    print_count(c->inherited, "failures are the baseline's too");
    print_count(c->unreduced, "failures looked like repeats, and were not reduced");
    print_count(c->unrepeatable, "failures did not happen again with the program alone");
}

static void print_text(const sp_campaign *campaign, const sp_standing *standing,
                       const sp_counts *c) {
    if (!campaign->engine && !sp_shows_steps(campaign->job.ctx->whole.target->compiler))
        print_speed(&standing->counts);
    print_counts(campaign, c);
    sp_print_findings(campaign->folder, campaign->known);
    sp_print_harms(standing);
    printf("%" PRIu64 " programs, %" PRIu64 " changed, %u finding%s", c->programs, c->changed,
           standing->findings, standing->findings == 1 ? "" : "s");
    if (standing->known)
        printf(" (and %u known)", standing->known);
    printf(": %" PRIu64 " proved, %" PRIu64 " refuted, %" PRIu64 " bounded, %" PRIu64
           " unknown, %" PRIu64 " only tested\n",
           c->proved, c->refuted, c->bounded, c->unknown, c->tested);
}

void sp_fuzz_progress_end(sp_fuzz_progress *progress, const sp_standing *standing,
                          const sp_reach *reach) {
    sp_counts total = sp_ledger_counts(progress->campaign->folder->ledger);
    json_t *reached = reach_json(reach);
    if (progress->json) {
        print_json(progress, standing, &total, reached);
    } else {
        print_reach(reach, reached);
        print_text(progress->campaign, standing, &total);
    }
    json_decref(reached);
}
