// `storeproof fuzz --target go`. It works in rounds: workers check batches, and then reduce those
// faults whose cause is new, or has no program yet that shows it when run.
#include <inttypes.h>
#include <stdlib.h>

#include "cli/campaign_folder.h"
#include "cli/go_target.h"
#include "cli/workers.h"
#include "core/base/clock.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/go/batch.h"
#include "fuzz/go/generate.h"
#include "fuzz/go/program.h"

enum { BATCHES_A_JOB = 4, TRIES_A_CAUSE = 6, REDUCE_SECONDS = 60, TASK_SECONDS = 900 };
// Many quick proofs find more than a few slow ones.
static const double pair_seconds = 0.25;

typedef struct session {
    const sp_options *options;
    sp_arena arena;
    sp_go_lab lab;
    sp_folder folder;
    const char *temporary; // the folder, where the user named none
    json_t *known;
    json_t *tries;  // by name: how often a fault that looked like it was reduced
    json_t *chosen; // the round's faults to reduce
    sp_sitting sitting;
    uint64_t round_first, end; // indices of programs
    double began, seconds;
    bool found, failed;
    sp_error error;
} session;

static volatile sig_atomic_t interrupted;

static void interrupt(int signal) {
    interrupted = signal;
}

static bool is_over(const session *s) {
    return interrupted || s->failed || (s->seconds > 0 && sp_now() - s->began >= s->seconds) ||
           (s->found && sp_option_text(s->options, "first"));
}

static uint32_t batch_size(const session *s, uint64_t first) {
    return s->end - first < SP_GO_BATCH ? (uint32_t)(s->end - first) : SP_GO_BATCH;
}

static void run_batch(void *context, sp_task *task) {
    session *s = context;
    uint64_t first = s->round_first + (uint64_t)task->index * SP_GO_BATCH;
    json_int_t size = batch_size(s, first);
    sp_task_risk(task, json_pack("{sI sI}", "programs", size, "rejected", size),
                 sp_now() + (double)TASK_SECONDS, 0);
    sp_counts counts = {0};
    json_t *suspects = json_array(), *record = json_pack("{so}", "suspects", suspects);
    sp_tally tally = {0};
    s->lab.tally = &tally;
    sp_go_run_batch(&s->lab, s->sitting.seed, first, (uint32_t)size, &counts, suspects);
    s->lab.tally = NULL;
    sp_tally_to_json(&tally, record);
    sp_counts_to_json(&counts, record);
    sp_task_record(task, record);
}

static bool is_settled(const json_t *facts) {
    return facts && !json_is_false(json_object_get(facts, "shown"));
}

static void consider(session *s, json_t *facts) {
    sp_finding_christen(facts);
    const char *name = sp_json_member(facts, "name");
    json_int_t tries = json_integer_value(json_object_get(s->tries, name));
    if (json_object_get(s->known, name) || is_settled(json_object_get(s->folder.findings, name)) ||
        json_object_get(s->chosen, name) || tries >= TRIES_A_CAUSE) {
        s->sitting.counts.unreduced++;
        return;
    }
    json_object_set_new(s->tries, name, json_integer(tries + 1));
    json_object_set(s->chosen, name, facts);
}

static bool take_batch(void *context, json_t *record) {
    session *s = context;
    sp_counts counts = sp_counts_from_json(record);
    sp_counts_add(&s->sitting.counts, &counts);
    s->sitting.next += counts.programs;
    sp_tally_add_json(&s->sitting.history->tally, record);
    sp_history_sample(s->sitting.history, sp_now() - s->began, &s->sitting.counts, 0);
    size_t at;
    json_t *facts;
    json_array_foreach(json_object_get(record, "suspects"), at, facts) consider(s, facts);
    return !is_over(s) && !(json_object_size(s->chosen) && sp_option_text(s->options, "first"));
}

static void run_reduction(void *context, sp_task *task) {
    session *s = context;
    void *at = json_object_iter(s->chosen);
    for (uint32_t i = 0; i < task->index; i++)
        at = json_object_iter_next(s->chosen, at);
    const json_t *like = json_object_iter_value(at);
    json_int_t index = json_integer_value(json_object_get(like, "program"));
    sp_task_risk(task, json_object(), sp_now() + (double)TASK_SECONDS, 0);
    uint64_t began = sp_cpu_microseconds();
    sp_finding finding = {0};
    json_t *record = json_object();
    if (sp_go_reduce_body(&s->lab, sp_go_generate(&s->arena, s->sitting.seed, (uint64_t)index),
                          like, sp_now() + (double)REDUCE_SECONDS, &finding)) {
        json_object_update_new(
            finding.facts,
            json_pack("{sI sI}", "seed", (json_int_t)s->sitting.seed, "program", index));
        json_object_update_new(record, json_pack("{sO ss ss}", "facts", finding.facts, "input",
                                                 finding.texts[SP_FILE_INPUT], "before",
                                                 finding.texts[SP_FILE_BEFORE]));
    }
    json_object_set_new(record, "microseconds",
                        json_integer((json_int_t)(sp_cpu_microseconds() - began)));
    sp_finding_free(&finding);
    sp_task_record(task, record);
}

static void print_finding(FILE *out, session *s, const json_t *facts) {
    sp_print_plain(out, sp_format(&s->arena, "%s in %s: %s%s\n    %s/findings/%s\n",
                                  sp_json_member(facts, "kind"), sp_json_member(facts, "pass"),
                                  sp_json_member(facts, "cause"),
                                  is_settled(facts) ? "" : " (not shown by running)",
                                  s->folder.path, sp_json_member(facts, "name")));
}

static bool take_reduction(void *context, json_t *record) {
    session *s = context;
    sp_finding finding = {json_object_get(record, "facts"),
                          {[SP_FILE_INPUT] = (char *)sp_json_member(record, "input"),
                           (char *)sp_json_member(record, "before")}};
    s->sitting.counts.reduce_microseconds +=
        (uint64_t)json_integer_value(json_object_get(record, "microseconds"));
    s->sitting.counts.unrepeatable += !finding.facts;
    const char *name = sp_json_member(finding.facts, "name");
    const json_t *old = json_object_get(s->folder.findings, name);
    bool is_new = !old, shows = is_settled(finding.facts);
    if (!finding.facts || json_object_get(s->known, name) || (is_settled(old) && !shows))
        return true;
    if (old && shows && !is_settled(old)) // it takes the other's place, even if it is longer
        json_object_del(s->folder.findings, name);
    s->failed = !sp_folder_keep(&s->folder, &finding, &s->error);
    if (is_new && !s->failed) {
        s->found = true;
        sp_history_found(s->sitting.history, name, sp_now() - s->began);
        fprintf(stderr, "after %" PRIu64 " programs, found a new ", s->sitting.counts.programs);
        print_finding(stderr, s, finding.facts);
    }
    return !s->failed;
}

static void explain_loss(void *context, json_t *record, sp_loss loss, int signal) {
    (void)context, (void)record, (void)signal;
    fprintf(stderr, "storeproof: warning: a worker %s, and its task is lost\n",
            loss == SP_LOST_CRASH ? "crashed" : "ran out of time or memory");
}

static void run_round(session *s) {
    uint32_t jobs = s->options->jobs;
    uint64_t batches = (s->end - s->sitting.next - 1) / SP_GO_BATCH + 1,
             most = jobs * BATCHES_A_JOB;
    s->round_first = s->sitting.next;
    json_object_clear(s->chosen);
    sp_work checks = {(uint32_t)(batches < most ? batches : most),
                      jobs,
                      s->options->memory,
                      s,
                      run_batch,
                      explain_loss,
                      take_batch};
    s->failed = !sp_work_run(&checks, &s->error);
    sp_work reductions = {(uint32_t)json_object_size(s->chosen),
                          jobs,
                          s->options->memory,
                          s,
                          run_reduction,
                          explain_loss,
                          take_reduction};
    if (s->failed || (reductions.count && !sp_work_run(&reductions, &s->error)))
        s->failed = true;
    if (s->failed)
        return;
    // Only now, so that what a kill takes away is found again.
    s->sitting.seconds = sp_now() - s->began;
    sp_ledger_record(s->folder.ledger, &s->sitting);
    s->failed = !sp_folder_save_ledger(&s->folder, &s->error);
}

static sp_exit summarise(session *s) {
    sp_counts c = sp_ledger_counts(s->folder.ledger);
    int findings = 0;
    const char *name;
    const json_t *facts;
    json_object_foreach(s->folder.findings, name, facts) {
        findings += !json_object_get(s->known, name);
        if (!s->options->json && !json_object_get(s->known, name))
            print_finding(stdout, s, facts);
    }
    json_t *line = json_pack("{ss sI si sf}", "target", "go", "seed", (json_int_t)s->sitting.seed,
                             "findings", findings, "seconds", s->sitting.seconds);
    sp_counts_to_json(&c, line);
    if (s->options->json)
        sp_print_json(stdout, line);
    else
        printf("%" PRIu64 " programs, %" PRIu64 " changed, %d finding%s: %" PRIu64
               " proved, %" PRIu64 " refuted, %" PRIu64 " bounded, %" PRIu64 " unknown\n",
               c.programs, c.changed, findings, findings == 1 ? "" : "s", c.proved, c.refuted,
               c.bounded, c.unknown);
    json_decref(line);
    if (c.rejected)
        fprintf(stderr, "storeproof: warning: %" PRIu64 " programs were refused or lost\n",
                c.rejected);
    return findings ? SP_EXIT_FOUND : c.proved + c.refuted ? SP_EXIT_OK : SP_EXIT_UNDECIDED;
}

static sp_exit run_campaign(session *s) {
    fprintf(stderr, "fuzzing %s for %s with seed %" PRIu64 ", from program %" PRIu64 "\n",
            s->lab.bench.go.version, s->lab.bench.go.arch, s->sitting.seed, s->sitting.next);
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESTART | (int)SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    s->began = sp_now();
    for (double next_line = 0; s->sitting.next < s->end && !is_over(s);) {
        run_round(s);
        const sp_counts *c = &s->sitting.counts;
        if (s->sitting.seconds < next_line)
            continue;
        next_line = 1.2 * s->sitting.seconds + 2;
        fprintf(stderr,
                "%4.0f s  %" PRIu64 " programs, %" PRIu64 " changed, %" PRIu64 " proved, %" PRIu64
                " refuted\n",
                s->sitting.seconds, c->programs, c->changed, c->proved, c->refuted);
    }
    sp_exit status = summarise(s);
    return s->failed ? sp_complain(&s->error) : status;
}

static bool open_folder(session *s) {
    if (!sp_open_campaign_folder(&s->arena, s->options, "go", &s->folder, &s->temporary,
                                 &s->sitting.seed, &s->error))
        return false;
    s->sitting.next = sp_ledger_next(s->folder.ledger, "go", s->sitting.seed);
    s->end += s->sitting.next;
    return true;
}

static bool read_options(session *s) {
    static const char *const for_ir[] = {"prove", "corpus", "baseline"};
    const sp_options *options = s->options;
    for (size_t i = 0; i < SP_COUNT_OF(for_ir); i++)
        if (sp_option_text(options, for_ir[i]))
            return sp_fail(&s->error, NULL, 0, "--%s does not apply to target go", for_ir[i]);
    sp_texts known = sp_option_texts(&s->arena, options, "known");
    for (uint32_t i = 0; i < known.count; i++)
        if (!sp_index_findings(s->known, known.at[i], &s->error))
            return false;
    return sp_option_choice(options, "engine", "builtin", &(uint32_t){0}, &s->error) &&
           sp_option_seconds(options, "time", &s->seconds, &s->error) &&
           sp_option_number(options, "runs", 1, INT64_MAX, &s->end, &s->error) &&
           sp_option_number(options, "seed", 0, INT64_MAX, &s->sitting.seed, &s->error);
}

sp_exit sp_fuzz_go(const sp_options *options) {
    session s = {options,
                 .folder.lock = -1,
                 .known = json_object(),
                 .tries = json_object(),
                 .chosen = json_object(),
                 .end = INT64_MAX};
    bool ready = read_options(&s) && sp_open_go_lab(options, &s.lab, &s.error) && open_folder(&s) &&
                 sp_go_bench_provide(&s.lab.bench, sp_go_imports, &s.error);
    if (!sp_option_text(options, "timeout"))
        s.lab.check.timeout = pair_seconds;
    s.sitting.id = sp_fresh_number();
    s.sitting.target = "go";
    s.sitting.history = sp_history_new("rewrites", NULL);
    s.sitting.version = s.lab.bench.go.version;
    sp_exit status = ready ? run_campaign(&s) : sp_complain(&s.error);
    if (s.temporary && !json_object_size(s.folder.findings))
        sp_disk_remove(s.temporary);
    sp_folder_close(&s.folder);
    sp_go_lab_close(&s.lab);
    sp_history_free(s.sitting.history);
    json_decref(s.known);
    json_decref(s.tries);
    json_decref(s.chosen);
    sp_arena_free(&s.arena);
    return status;
}
