#include "checks/units.h"

#include <math.h>
#include <string.h>

#include "bridge/system/tasks.h"
#include "checks/budget.h"
#include "checks/excuses.h"
#include "checks/obligations.h"
#include "results/cache.h"

// How long past its timeout a check may take to give its own reason, before it is killed. One that
// has only milliseconds gets less, but enough to start a solver.
#define GRACE_SECONDS 0.3
#define LEAST_GRACE_SECONDS 0.06
// For what is done with a verdict, such as running the baseline or cutting out its finding.
#define AFTERMATH_SECONDS 120

// For importing a step, which is not part of its timeout.
static const double IMPORT_SECONDS = 0.7;
static const double ROUTINE_SECONDS = 0.25;

typedef struct work {
    sp_checks *checks;
    const sp_target *target;
    const sp_source_part *part;
    sp_budget budget;
    // Each worker has its own.
    sp_checker *checker;
    sp_baseline_run baseline;
} work;

// A worker's way through a unit.
typedef struct progress {
    work *all;
    const sp_task *task;
    const sp_budget_item *item;
    uint32_t seen;   // steps
    json_t *record;  // stands if the worker is lost
    uint32_t resume; // and then its successor skips so many steps; with 0, the unit
} progress;

static void allow(void *context, double seconds) {
    const progress *p = context;
    sp_task_limit(p->task, json_incref(p->record),
                  seconds + fmin(GRACE_SECONDS, LEAST_GRACE_SECONDS + seconds), p->resume);
}

// Until the next step, the time is the passes'.
static void allow_passes(progress p) {
    if (p.item->unit->is_step)
        return;
    p.record = sp_record_new(p.item->unit->function, NULL, NULL);
    p.resume = 0;
    sp_record_set_private(p.record, "target", "running");
    allow(&p, p.all->checks->plan.check.timeout);
    json_decref(p.record);
}

static json_t *record_of(const sp_checks *checks, const sp_step *step) {
    json_t *record = sp_record_new(step->function, step->pass, step->rule);
    sp_record_set(record, "demangled", step->demangled);
    if (!checks->source)
        sp_record_set(record, "source", step->source ? step->source : checks->subject);
    if (step->changes_memory)
        json_object_set_new(record, "memory", json_true());
    sp_record_set(record, "package", step->package);
    sp_record_set_position(record, step->position);
    if (checks->records)
        sp_record_set_position(sp_record_stored(record), step->definition);
    return record;
}

// The steps of a function share its time. Each but the last may take half of what is left.
static sp_judging judging_of(progress *p, const sp_step *step) {
    const sp_checks *checks = p->all->checks;
    const sp_check_plan *plan = &checks->plan;
    sp_judging judging = {&p->all->checker,
                          plan->check,
                          .wants_sides = !checks->whole && (plan->out || checks->known.findings),
                          .patience = plan->hurries ? ROUTINE_SECONDS : 0,
                          .wants_pass = plan->baseline,
                          .allow = allow,
                          .context = p};
    sp_check_options *limits = &judging.check;
    if (!p->item->unit->is_step)
        limits->timeout = (limits->timeout - sp_task_seconds(p->task)) / (step->is_last ? 1 : 2);
    if (plan->hurries && step->is_routine) {
        limits->timeout = ROUTINE_SECONDS;
        limits->no_vacuity_check = true;
    }
    sp_budget_limit(&p->all->budget, p->item, limits);
    return judging;
}

static void set_verdict(json_t *record, const sp_judged *judged) {
    json_t *counterexample = json_object_get(judged->facts, "counterexample");
    json_object_set(record, "values", json_object_get(judged->facts, "values"));
    if (counterexample)
        sp_record_set_counterexample(record, counterexample, judged->text);
    else
        sp_record_set(record, "kind", sp_json_member(judged->facts, "kind"));
    sp_record_set_position(record, judged->position);
    sp_record_set_result(record, &judged->result);
    sp_record_set(record, "assumes", judged->assumes);
    sp_record_set_private(record, "unread", judged->src ? NULL : "yes");
}

static void set_files(json_t *record, const sp_judged *judged) {
    sp_record_set_private(record, "before", judged->sides[0]);
    sp_record_set_private(record, "after", judged->sides[1]);
    sp_record_set_private(record, "language", judged->language);
    sp_record_set_private(record, "alone", judged->files ? judged->alone : NULL);
}

// The verdict is in, and stands whatever becomes of what follows.
static void stand_by(progress *p, const sp_judged *judged) {
    const sp_target *target = p->all->checks->target;
    set_files(p->record, judged);
    sp_record_set_private(p->record, "decided", "yes");
    allow(p, AFTERMATH_SECONDS + (target ? target->spec.timeout : 0));
}

static void follow_up(progress *p, const sp_step *step, const sp_judging *judging,
                      sp_judged *judged) {
    const sp_checks *checks = p->all->checks;
    stand_by(p, judged);
    if (p->all->part->follow_up) {
        p->all->part->follow_up(step, judging, judged);
        stand_by(p, judged);
    }
    sp_excuse_result(checks, &p->all->baseline, judged, p->record);
}

static void decide(progress *p, const sp_step *step, sp_judging *judging,
                   const sp_cache_entry *entry) {
    work *all = p->all;
    sp_judged judged = all->part->judge(all->target, step, judging);
    all->budget.left -= p->item->share > 0 ? judged.result.seconds : 0;
    set_verdict(p->record, &judged);
    if (entry->path)
        sp_remember_verdict(entry, p->record);
    judging->check = all->checks->plan.check;
    if (judged.result.verdict != SP_PROVED)
        follow_up(p, step, judging, &judged);
    if (all->checks->plan.smt2)
        sp_attach_obligations(judging, &judged, p->record);
    sp_judged_free(&judged);
}

// Its path is NULL where the step's verdict is not to be kept.
static sp_cache_entry entry_of(sp_arena *arena, const progress *p, const sp_step *step,
                               double seconds) {
    const sp_check_plan *plan = &p->all->checks->plan;
    const sp_source_part *part = p->all->part;
    const char *text = plan->cache && part->text_of_step ? part->text_of_step(arena, step) : NULL;
    if (!text)
        return (sp_cache_entry){0};
    sp_cache_entry entry =
        sp_cache_entry_for(arena, plan->cache, step->function, step->pass, text, &plan->check);
    entry.limit = part->keeps_only_proofs ? 0 : seconds;
    entry.fail_on = plan->fail_on;
    return entry;
}

static bool check_step(void *context, const sp_step *step) {
    progress *p = context;
    bool is_whole_unit = p->item->unit->is_step;
    if (++p->seen <= p->task->resume)
        return true;
    sp_arena arena = {0};
    sp_judging judging = judging_of(p, step);
    double seconds = judging.check.timeout;
    p->record = record_of(p->all->checks, step);
    p->resume = is_whole_unit ? 0 : p->seen;
    allow(p, p->all->part->times_itself ? SP_READING_SECONDS
                                        : fmax(seconds, 0) + (is_whole_unit ? IMPORT_SECONDS : 0));
    sp_cache_entry entry = entry_of(&arena, p, step, seconds);
    if (!entry.path || !sp_recall_verdict(&entry, p->record))
        decide(p, step, &judging, &entry);
    sp_task_record(p->task, p->record);
    sp_arena_free(&arena);
    allow_passes(*p);
    return seconds > 0;
}

static void check_unit(void *context, sp_task *task) {
    work *all = context;
    progress p = {all, task, .item = all->budget.round.at[task->index]};
    allow_passes(p);
    all->part->each_step(p.item->unit, false, check_step, &p);
    if (p.seen)
        return;
    json_t *record = sp_record_new(p.item->unit->function, NULL, NULL);
    sp_record_set_result(record, &(sp_result){.verdict = SP_PROVED});
    sp_task_record(task, record);
}

static void explain_loss(void *context, json_t *record, sp_loss loss, int signal) {
    const sp_check_plan *plan = &((work *)context)->checks->plan;
    const json_t *private = json_object_get(record, "private");
    if (json_object_get(private, "decided"))
        return;
    bool in_target = json_object_get(private, "target");
    const char *who = in_target ? "the core" : "the checker";
    char reason[128];
    if (loss == SP_LOST_TIME)
        snprintf(reason, sizeof reason, "time ran out, and %s was stopped", who);
    else if (loss == SP_LOST_MEMORY)
        snprintf(reason, sizeof reason, "memory ran out: %s took over %u MiB", who,
                 (unsigned)(plan->memory >> 20));
    else
        snprintf(reason, sizeof reason, "%s crashed: %s", who,
                 signal ? strsignal(signal) : "it exited");
    sp_record_set(record, "reason", reason);
    if (in_target)
        sp_record_set(record, "kind", loss == SP_LOST_TIME ? "hang" : "crash");
}

static bool deliver(void *context, json_t *record) {
    work *all = context;
    return all->budget.seconds > 0 ? sp_budget_hold(&all->budget, record)
                                   : sp_checks_add(all->checks, json_incref(record));
}

static void receive(void *context, json_t *record) {
    sp_checks_keep(((work *)context)->checks, record);
}

static void run_round(work *all) {
    const sp_check_plan *plan = &all->checks->plan;
    sp_error error;
    if (!sp_work_run(&(sp_work){all->budget.round.count, plan->jobs, plan->memory, all, check_unit,
                                explain_loss, deliver, receive},
                     &error))
        sp_checks_fail(all->checks, &error);
}

uint32_t sp_check_units(sp_checks *checks, const sp_target *target, const sp_compiled *made) {
    if (!made->units.count)
        return 0;
    sp_arena arena = {0};
    work all = {checks, target, .part = made->part ? made->part : &target->compiler->source};
    sp_budget_item *items = SP_NEW_ARRAY(&arena, sp_budget_item, made->units.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < made->units.count; i++) {
        if (!sp_unit_is_named(&made->units.at[i], checks->plan.function))
            continue;
        items[count].unit = &made->units.at[i];
        SP_PUSH(&arena, all.budget.round, &items[count]);
        count++;
    }
    sp_budget_begin(&all.budget, checks->plan.budget);
    run_round(&all);
    if (sp_budget_look_closer(&all.budget, checks->plan.fail_on))
        run_round(&all);
    for (uint32_t i = 0; i < count; i++)
        if (items[i].record)
            sp_checks_add(checks, items[i].record);
    sp_arena_free(&arena);
    return count;
}
