// `storeproof fuzz --target go`. It works in rounds: workers check batches, and then reduce those
// faults whose cause is new, or has no program yet that shows it when run.
#include <inttypes.h>
#include <stdlib.h>

#include "bridge/go/passes.h"
#include "cli/common/workers.h"
#include "cli/fuzz/own_campaign.h"
#include "cli/go/target.h"
#include "core/base/clock.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/harm.h"
#include "fuzz/campaign/trust.h"
#include "fuzz/go/batch.h"
#include "fuzz/go/generate.h"
#include "fuzz/go/program.h"

enum { BATCHES_A_JOB = 4, TRIES_A_CAUSE = 6, REDUCE_SECONDS = 60, TASK_SECONDS = 900 };
// Many quick proofs find more than a few slow ones.
static const double pair_seconds = 0.25;

typedef struct session {
    const sp_options *options;
    sp_own_campaign campaign;
    sp_go_lab lab;
    json_t *tries;        // by name: how often a fault that looked like it was reduced
    json_t *chosen;       // the round's faults to reduce
    uint64_t round_first; // the index of a program
    bool found;
} session;

static bool is_over(const session *s) {
    return sp_own_campaign_is_over(&s->campaign) ||
           (s->found && sp_option_text(s->options, "first"));
}

static uint32_t batch_size(const session *s, uint64_t first) {
    return s->campaign.end - first < SP_GO_BATCH ? (uint32_t)(s->campaign.end - first)
                                                 : SP_GO_BATCH;
}

static void run_batch(void *context, sp_task *task) {
    session *s = context;
    uint64_t first = s->round_first + (uint64_t)task->index * SP_GO_BATCH;
    json_int_t size = batch_size(s, first);
    sp_task_limit(task, json_pack("{sI sI}", "programs", size, "rejected", size), TASK_SECONDS, 0);
    sp_counts counts = {0};
    json_t *suspects = json_array(), *record = json_pack("{so}", "suspects", suspects);
    sp_tally tally = {0};
    s->lab.tally = &tally;
    sp_go_run_batch(&s->lab, s->campaign.sitting.seed, first, (uint32_t)size, &counts, suspects);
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
    if (sp_known_name(&s->campaign.known, facts) ||
        is_settled(sp_finding_among(facts, s->campaign.folder.findings)) ||
        json_object_get(s->chosen, name) || tries >= TRIES_A_CAUSE) {
        s->campaign.sitting.counts.unreduced++;
        return;
    }
    json_object_set_new(s->tries, name, json_integer(tries + 1));
    json_object_set(s->chosen, name, facts);
}

static bool take_batch(void *context, json_t *record) {
    session *s = context;
    sp_counts counts = sp_counts_from_json(record);
    sp_counts_add(&s->campaign.sitting.counts, &counts);
    s->campaign.sitting.next += counts.programs;
    sp_tally_add_json(&s->campaign.sitting.history->tally, record);
    sp_show_own_progress(&s->campaign);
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
    sp_task_limit(task, json_object(), TASK_SECONDS, 0);
    uint64_t began = sp_cpu_microseconds();
    sp_finding finding = {0};
    json_t *record = json_object();
    if (sp_go_reduce_body(
            &s->lab, sp_go_generate(&s->campaign.arena, s->campaign.sitting.seed, (uint64_t)index),
            like, sp_now() + (double)REDUCE_SECONDS, &finding)) {
        json_object_update_new(
            finding.facts,
            json_pack("{sI sI}", "seed", (json_int_t)s->campaign.sitting.seed, "program", index));
        json_object_update_new(record, json_pack("{sO ss ss}", "facts", finding.facts, "input",
                                                 finding.texts[SP_FILE_INPUT], "before",
                                                 finding.texts[SP_FILE_BEFORE]));
    }
    json_object_set_new(record, "microseconds",
                        json_integer((json_int_t)(sp_cpu_microseconds() - began)));
    sp_finding_free(&finding);
    sp_task_record(task, record);
}

static bool take_reduction(void *context, json_t *record) {
    session *s = context;
    sp_own_campaign *c = &s->campaign;
    sp_finding finding = {.facts = json_object_get(record, "facts"),
                          {[SP_FILE_INPUT] = (char *)sp_json_member(record, "input"),
                           (char *)sp_json_member(record, "before")}};
    c->sitting.counts.reduce_microseconds +=
        (uint64_t)json_integer_value(json_object_get(record, "microseconds"));
    if (!finding.facts) {
        c->sitting.counts.unrepeatable++;
        c->sitting.counts.unsettled++;
        return true;
    }
    sp_finding_adopt_name(finding.facts, c->folder.findings);
    const char *name = sp_json_member(finding.facts, "name");
    const json_t *old = json_object_get(c->folder.findings, name);
    bool is_new = !old, shows = is_settled(finding.facts);
    if (sp_known_name(&c->known, finding.facts) || (is_settled(old) && !shows))
        return true;
    if (old && shows && !is_settled(old)) // it takes the other's place, even if it is longer
        json_object_del(c->folder.findings, name);
    sp_trust(SP_RUNNABLE_SOURCE, (const char *[]){finding.texts[SP_FILE_BEFORE]}, 1);
    c->failed = !sp_folder_keep(&c->folder, &finding, &c->error);
    if (is_new && !c->failed) {
        s->found |= sp_finding_fails(finding.facts, s->options->fail_on);
        sp_history_found(c->sitting.history, name, sp_now() - c->began);
        fprintf(stderr, "after %" PRIu64 " programs, found a new ", c->sitting.counts.programs);
        sp_print_finding(stderr, &c->folder, finding.facts);
    }
    return !c->failed;
}

static void explain_loss(void *context, json_t *record, sp_loss loss, int signal) {
    (void)context, (void)record, (void)signal;
    fprintf(stderr, "storeproof: warning: a worker %s, and its task is lost\n",
            loss == SP_LOST_CRASH ? "crashed" : "ran out of time or memory");
}

static void run_round(session *s) {
    sp_own_campaign *c = &s->campaign;
    uint32_t jobs = s->options->jobs;
    uint64_t batches = (c->end - c->sitting.next - 1) / SP_GO_BATCH + 1,
             most = jobs * BATCHES_A_JOB;
    s->round_first = c->sitting.next;
    json_object_clear(s->chosen);
    sp_work checks = {.count = (uint32_t)(batches < most ? batches : most),
                      .jobs = jobs,
                      .memory = s->options->memory,
                      .context = s,
                      .run = run_batch,
                      .explain = explain_loss,
                      .deliver = take_batch};
    c->failed = !sp_work_run(&checks, &c->error);
    if (!c->failed && json_object_size(s->chosen) && *c->interrupted)
        fputs("storeproof: reducing the faults found so far; Ctrl-C again ends that too\n", stderr);
    sp_work reductions = {.count = (uint32_t)json_object_size(s->chosen),
                          .jobs = jobs,
                          .memory = s->options->memory,
                          .context = s,
                          .run = run_reduction,
                          .explain = explain_loss,
                          .deliver = take_reduction};
    if (c->failed || (reductions.count && !sp_work_run(&reductions, &c->error)))
        c->failed = true;
    // Only now, so that what a kill takes away is found again.
    sp_save_own_campaign(c);
}

static sp_exit run_campaign(session *s) {
    sp_own_campaign *c = &s->campaign;
    fprintf(stderr, "fuzzing %s for %s with seed %" PRIu64 ", from program %" PRIu64 "\n",
            s->lab.bench.go.version, s->lab.bench.go.arch, c->sitting.seed, c->sitting.next);
    while (c->sitting.next < c->end && !is_over(s))
        run_round(s);
    return sp_summarise_own_campaign(c);
}

sp_exit sp_fuzz_go(const sp_options *options) {
    if (sp_option_text(options, "prove"))
        return sp_refuse("--prove does not apply to target go");
    session s = {options, .tries = json_object(), .chosen = json_object()};
    sp_own_campaign *c = &s.campaign;
    bool ready =
        sp_plan_own_campaign(c, options, "rewrites") &&
        sp_open_go_lab(options,
                       sp_option_text(options, "passes") ? sp_option_text(options, "passes")
                                                         : SP_GO_NARROW_PASSES,
                       &s.lab, &c->error) &&
        sp_go_bench_provide(&s.lab.bench, sp_go_imports, &c->error) &&
        sp_open_own_campaign(c, s.lab.bench.go.version);
    if (!sp_option_text(options, "timeout"))
        s.lab.check.timeout = pair_seconds;
    sp_exit status = ready ? run_campaign(&s) : sp_complain(&c->error);
    sp_close_own_campaign(c);
    sp_go_lab_close(&s.lab);
    json_decref(s.tries);
    json_decref(s.chosen);
    return status;
}
