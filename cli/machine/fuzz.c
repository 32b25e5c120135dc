// `storeproof fuzz` for the machine's passes. Workers take batches of programs, prove each that
// changes, and reduce each fault whose cause is new. A batch that is lost is run again a program at
// a time, which tells a crash or a hang of the passes from one of the checker.
#include <inttypes.h>
#include <stdlib.h>

#include "cli/common/workers.h"
#include "cli/fuzz/own_campaign.h"
#include "cli/machine/machine.h"
#include "core/base/clock.h"
#include "fuzz/campaign/harm.h"
#include "fuzz/target/version.h"

enum { BATCHES_A_ROUND = 128, REDUCE_SECONDS = 30, SPARE_SECONDS = 60 };
static const double step_seconds = 1;

typedef struct session {
    const sp_options *options;
    sp_own_campaign campaign;
    sp_mach_lab lab;
    const char *passes;
    json_t *met; // in a worker: the causes that it has reduced
    uint64_t round_first, batch, percent;
    bool found;
} session;

static bool is_over(const session *s) {
    return sp_own_campaign_is_over(&s->campaign) ||
           (s->found && sp_option_text(s->options, "first"));
}

static bool is_new(const session *s, const json_t *facts) {
    return !sp_known_name(&s->campaign.known, facts) && !sp_finding_among(facts, s->met) &&
           !sp_finding_among(facts, s->campaign.folder.findings);
}

static json_t *finding_json(const session *s, const sp_finding *finding, uint64_t index) {
    json_object_update_new(finding->facts,
                           json_pack("{so ss sI sI}", "target",
                                     sp_json_text(s->options->target.text), "version", SP_VERSION,
                                     "seed", (json_int_t)s->campaign.sitting.seed, "program",
                                     (json_int_t)index));
    return json_pack("{sO ss* ss ss*}", "facts", finding->facts, "input",
                     finding->texts[SP_FILE_INPUT], "before", finding->texts[SP_FILE_BEFORE],
                     "after", finding->texts[SP_FILE_AFTER]);
}

static void count_outcome(const session *s, const sp_mach_outcome *outcome, sp_counts *counts) {
    bool invalid = outcome->finding.facts && outcome->verdict != SP_REFUTED;
    uint64_t *verdicts[] = {[SP_PROVED] = &counts->proved,
                            [SP_REFUTED] = &counts->refuted,
                            [SP_BOUNDED] = &counts->bounded,
                            [SP_UNKNOWN] = s->lab.only_tests ? &counts->tested : &counts->unknown};
    counts->programs++;
    counts->rewrites += outcome->steps;
    counts->rewrites_proved += outcome->proved;
    counts->invalid += invalid;
    counts->rejected += outcome->refused;
    if (outcome->steps && !invalid && !outcome->refused) {
        counts->changed++;
        ++*verdicts[outcome->verdict];
        *sp_counts_of_harm(counts, sp_finding_harm(outcome->finding.facts)) +=
            outcome->verdict == SP_REFUTED;
    }
}

static void try_program(session *s, sp_any_func func, uint64_t index, sp_counts *counts,
                        json_t *findings) {
    s->lab.only_tests = sp_hash_mix(s->campaign.sitting.seed, index) % 100 >= s->percent;
    sp_mach_outcome outcome = sp_examine_mach(&s->lab, func);
    count_outcome(s, &outcome, counts);
    if (outcome.finding.facts && is_new(s, outcome.finding.facts)) {
        uint64_t began = sp_cpu_microseconds();
        s->lab.only_tests = false;
        sp_reduce_mach_fault(&s->lab, func, sp_now() + (double)REDUCE_SECONDS, &outcome);
        counts->reduce_microseconds += sp_cpu_microseconds() - began;
        json_object_set(s->met, sp_json_member(outcome.finding.facts, "name"),
                        outcome.finding.facts);
        json_array_append_new(findings, finding_json(s, &outcome.finding, index));
    } else if (outcome.finding.facts) {
        counts->unreduced++;
    }
    sp_mach_outcome_free(&outcome);
}

// Runs the passes alone. The record that stands if they fail gets its kind from explain_loss.
static void risk_passes(session *s, const sp_task *task, sp_any_func func, uint64_t index,
                        uint32_t resume) {
    sp_finding finding = {.facts = json_pack("{si ss ss sI sb}", "format", SP_FINDING_FORMAT,
                                             "pass", "core", "language", func.ssa ? "ssa" : "mach",
                                             "instructions", (json_int_t)sp_any_size(func),
                                             "reduced", false),
                          {[SP_FILE_BEFORE] = sp_any_text(func, NULL)}};
    sp_task_limit(
        task, json_pack("{si s[o]}", "programs", 1, "findings", finding_json(s, &finding, index)),
        s->options->target.timeout, resume);
    sp_finding_free(&finding);
    sp_run_stages_unchecked(s->lab.pipeline, func);
    sp_task_limit(task, json_pack("{si si si}", "programs", 1, "changed", 1, "unknown", 1),
                  (double)SPARE_SECONDS + s->lab.check.timeout, resume);
}

static void run_programs(session *s, const sp_task *task, uint64_t first, uint64_t end,
                         uint32_t resume) {
    uint64_t began = sp_cpu_microseconds();
    sp_counts counts = {0};
    json_t *findings = json_array(), *record = json_pack("{so}", "findings", findings);
    sp_tally tally = {0};
    s->lab.tally = &tally;
    for (uint64_t index = first; index < end; index++) {
        sp_drawn_func drawn =
            sp_draw_func_for(s->lab.pipeline, s->passes, s->campaign.sitting.seed, index);
        if (resume)
            risk_passes(s, task, drawn.func, index, resume);
        try_program(s, drawn.func, index, &counts, findings);
        sp_drawn_func_free(&drawn);
        if (json_array_size(findings) && sp_option_text(s->options, "first"))
            break;
    }
    counts.solver_microseconds = sp_cpu_microseconds() - began - counts.reduce_microseconds;
    s->lab.tally = NULL;
    sp_tally_to_json(&tally, record);
    sp_counts_to_json(&counts, record);
    sp_task_record(task, record);
}

// `resume` is 0 at first, and then one more than the number of programs that are done.
static void run_batch(void *context, sp_task *task) {
    session *s = context;
    uint64_t first = s->round_first + task->index * s->batch;
    uint64_t end = s->campaign.end - first < s->batch ? s->campaign.end : first + s->batch;
    sp_task_limit(task, json_object(), 2 * (double)SPARE_SECONDS + s->lab.check.timeout,
                  task->resume ? 0 : 1);
    if (!task->resume)
        run_programs(s, task, first, end, 0);
    for (uint32_t n = task->resume; n && first + n <= end; n++)
        run_programs(s, task, first + n - 1, first + n, n + 1);
}

static void explain_loss(void *context, json_t *record, sp_loss loss, int signal) {
    (void)context, (void)signal;
    json_t *facts =
        json_object_get(json_array_get(json_object_get(record, "findings"), 0), "facts");
    if (!facts)
        return;
    bool hung = loss == SP_LOST_TIME;
    const char *cause = hung ? "the passes do not end" : "the passes crash, or run out of memory";
    json_object_update_new(facts, json_pack("{ss ss ss}", "kind", hung ? "hang" : "crash", "cause",
                                            cause, "summary", cause));
    sp_finding_christen(facts);
    json_object_set_new(record, hung ? "hangs" : "crashes", json_integer(1));
}

static void keep_finding(session *s, const json_t *found) {
    sp_finding finding = {.facts = json_object_get(found, "facts"),
                          {(char *)json_string_value(json_object_get(found, "input")),
                           (char *)json_string_value(json_object_get(found, "before")),
                           (char *)json_string_value(json_object_get(found, "after"))}};
    sp_own_campaign *c = &s->campaign;
    if (!is_new(s, finding.facts))
        return;
    c->failed = !sp_folder_keep(&c->folder, &finding, &c->error);
    s->found |= sp_finding_fails(finding.facts, s->options->fail_on);
    if (!c->failed) {
        sp_history_found(c->sitting.history, sp_json_member(finding.facts, "name"),
                         sp_now() - c->began);
        fputs("found a new ", stderr);
        sp_print_finding(stderr, &c->folder, finding.facts);
    }
}

static bool take_batch(void *context, json_t *record) {
    session *s = context;
    sp_sitting *sitting = &s->campaign.sitting;
    sp_counts counts = sp_counts_from_json(record);
    const json_t *findings = json_object_get(record, "findings");
    for (size_t i = 0; i < json_array_size(findings) && !s->campaign.failed; i++)
        keep_finding(s, json_array_get(findings, i));
    sp_counts_add(&sitting->counts, &counts);
    sp_tally_add_json(&sitting->history->tally, record);
    sitting->next += counts.programs;
    sp_show_own_progress(&s->campaign);
    return !is_over(s);
}

static sp_exit run_campaign(session *s) {
    sp_own_campaign *c = &s->campaign;
    sp_print_plain(stderr, sp_format(&c->arena,
                                     "fuzzing %s with seed %" PRIu64 ", from program %" PRIu64 "\n",
                                     c->sitting.target, c->sitting.seed, c->sitting.next));
    while (c->sitting.next < c->end && !is_over(s)) {
        uint64_t batches = (c->end - c->sitting.next - 1) / s->batch + 1;
        s->round_first = c->sitting.next;
        sp_work round = {.count = (uint32_t)(batches < BATCHES_A_ROUND ? batches : BATCHES_A_ROUND),
                         .jobs = s->options->jobs,
                         .memory = s->options->memory,
                         .context = s,
                         .run = run_batch,
                         .explain = explain_loss,
                         .deliver = take_batch};
        if (!sp_work_run(&round, &c->error))
            c->failed = true;
        sp_save_own_campaign(c);
    }
    return sp_summarise_own_campaign(c);
}

sp_exit sp_fuzz_machine(const sp_options *options) {
    session s = {options, .passes = sp_core_passes(options->target.text), .met = json_object(),
                 .percent = 100};
    sp_error error;
    sp_mach_pipeline *pipeline = sp_mach_pipeline_parse(s.passes, &error);
    s.lab = (sp_mach_lab){pipeline, .check = options->check};
    if (!sp_option_text(options, "timeout"))
        s.lab.check.timeout = step_seconds;
    sp_exit status = SP_EXIT_USAGE;
    if (!pipeline || !sp_option_number(options, "prove", 0, 100, &s.percent, &error)) {
        sp_complain(&error);
    } else {
        s.batch = pipeline->ssa ? 4 : pipeline->lowers ? 32 : 256;
        status = sp_plan_own_campaign(&s.campaign, options, "steps") &&
                         sp_open_own_campaign(&s.campaign, SP_VERSION)
                     ? run_campaign(&s)
                     : sp_complain(&s.campaign.error);
        sp_close_own_campaign(&s.campaign);
    }
    sp_mach_pipeline_free(pipeline);
    json_decref(s.met);
    return status;
}
