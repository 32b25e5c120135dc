// The supervisor. It alone writes to the folder, and it moves the ledger past a program only once
// that program's finding is on the disk: so after any kill, resuming finds again what was not kept.
#include "fuzz/campaign/campaign.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include "bridge/filing/filing.h"
#include "bridge/system/pool.h"
#include "bridge/system/stopwatch.h"
#include "core/base/clock.h"
#include "fuzz/campaign/worker.h"
#include "results/harm.h"
#include "results/trust.h"

enum {
    TICK_MILLISECONDS = 100,
    MAX_WARNINGS = 10,
    MAX_DEATHS_IN_A_ROW = 50,
    MAX_REFUSALS = 3 * SP_MAX_GROUP
};
static const double SAVE_SECONDS = 2;
// How long the end waits for a run of the target, and an interrupt for the failures in hand. The
// first is longer than the default timeout, so that a hang is seen to be one.
static const double GRACE_SECONDS = 12, HURRY_SECONDS = 3;

// Nearly all activities end sooner, and are not worth a look at /proc.
static const double UNWATCHED_SECONDS = 0.1;

// A slot of the pool.
typedef struct worker_slot {
    bool busy;
    sp_order order;
    sp_worker_state *state; // shared with the process, and handed on to the next
    sp_stopwatch watch;
    double watched; // the start of the activity that the watch is on
} worker_slot;

typedef struct supervisor {
    const sp_campaign *plan;
    sp_job job;
    sp_arena arena;
    worker_slot *workers;
    uint32_t worker_count;
    sp_pool *pool;
    sp_worker_age age; // in a worker
    sp_fuzz_run run;
    sp_reach *reach;               // of all workers, as last added up
    uint64_t next;                 // the first program of the supply that is not handed out
    uint32_t next_file, next_func; // likewise, of the corpus
    uint64_t first_undone;         // of the supply, in an order that was given up
    uint64_t corpus_left;
    uint64_t handed_out;
    uint32_t warnings, deaths_in_a_row;
    double started, saved;
    json_t *known_met; // a set of names
    sp_filer filer;
    uint64_t unsettled;
    bool found, stopping, target_gone;
    sp_error *error;
} supervisor;

uint64_t sp_fresh_number(void) {
    uint64_t number;
    if (getrandom(&number, sizeof number, 0) != sizeof number)
        number = sp_hash_mix((uint64_t)getpid(), (uint64_t)time(NULL));
    return number;
}

static sp_standing standing_of(const supervisor *s) {
    sp_standing standing = {.counts.unsettled = s->unsettled,
                            .seconds = sp_now() - s->started,
                            .known = (uint32_t)json_object_size(s->known_met),
                            .untried = s->corpus_left,
                            .target_gone = s->target_gone};
    for (uint32_t i = 0; i < s->worker_count; i++) {
        const sp_worker_state *state = s->workers[i].state;
        sp_counts_add(&standing.counts, &state->counts);
        if (state->counts.rejected)
            memcpy(standing.refusal, state->refusal, sizeof standing.refusal - 1);
    }
    if (s->plan->engine)
        sp_engine_add_counts(s->plan->engine, &standing.counts);
    sp_count_findings(&standing, s->plan->folder->findings, s->plan->known, s->job.fail_on);
    return standing;
}

static void note_history(supervisor *s, const sp_standing *standing) {
    sp_history *history = s->run.history;
    *s->reach = (sp_reach){0};
    history->tally = (sp_tally){0};
    for (uint32_t i = 0; i < s->worker_count; i++) {
        sp_reach_add(s->reach, &s->workers[i].state->reach);
        sp_tally_add(&history->tally, &s->workers[i].state->tally);
    }
    sp_reach_tally_rest(s->reach, &history->tally);
    sp_history_sample(history, standing->seconds, &standing->counts,
                      s->plan->engine ? sp_engine_corpus_size(s->plan->engine)
                                      : sp_reach_situations(s->reach));
}

static bool save(supervisor *s) {
    sp_standing standing = standing_of(s);
    note_history(s, &standing);
    s->run.counts = standing.counts;
    s->run.seconds = standing.seconds;
    s->run.next = s->next < s->first_undone ? s->next : s->first_undone;
    for (uint32_t i = 0; i < s->worker_count; i++) {
        const worker_slot *worker = &s->workers[i];
        if (worker->busy && worker->order.kind == SP_ORDER_SUPPLY &&
            worker->order.first < s->run.next)
            s->run.next = worker->order.first;
    }
    s->saved = sp_now();
    sp_ledger_record(s->plan->folder->ledger, &s->run);
    return sp_folder_save_ledger(s->plan->folder, s->error);
}

static uint32_t at_most(uint64_t a, uint64_t b) {
    return (uint32_t)(a < b ? a : b);
}

// An engine's crash files come first, then the corpus as it is, and without an engine the supply.
static bool next_order(supervisor *s, sp_order *order) {
    *order = (sp_order){.kind = SP_ORDER_CRASH_FILE, .count = 1, .guarded = true};
    if (s->plan->engine && sp_engine_next_crash(s->plan->engine, order->path, sizeof order->path))
        return true;
    uint64_t left = s->plan->runs ? s->plan->runs - s->handed_out : UINT64_MAX;
    if (!left || s->stopping)
        return false;
    if (s->next_file < s->job.supply.corpus.count) {
        uint32_t rest = s->job.supply.corpus.at[s->next_file].count - s->next_func;
        *order = (sp_order){.kind = SP_ORDER_SEED_FILE,
                            .file = s->next_file,
                            .first = s->next_func,
                            .count = at_most(at_most(rest, SP_MAX_GROUP), left)};
        s->next_file += order->count == rest;
        s->next_func = order->count == rest ? 0 : s->next_func + (uint32_t)order->count;
    } else if (s->plan->engine) {
        return false;
    } else {
        *order = (sp_order){.kind = SP_ORDER_SUPPLY,
                            .first = s->next,
                            .count = at_most(SP_MAX_GROUP - s->next % SP_MAX_GROUP, left)};
        s->next += order->count;
    }
    s->handed_out += order->count;
    return true;
}

static bool has_alike(const json_t *findings, const json_t *facts) {
    const char *name;
    const json_t *other;
    json_object_foreach((json_t *)findings, name, other) {
        if (sp_findings_are_alike(facts, other))
            return true;
    }
    return false;
}

static bool keep(supervisor *s, sp_finding *finding) {
    json_t *facts = finding->facts, *kept = s->plan->folder->findings;
    const char *known = sp_known_name(s->plan->known, facts);
    if (known)
        return json_object_set_new(s->known_met, known, json_true()) == 0;
    bool fails = sp_finding_fails(facts, s->job.fail_on);
    // A cause is only as good as the reduction, so one that was cut short founds no second folder.
    if (!json_is_true(json_object_get(facts, "reduced"))) {
        bool may_be_known = has_alike(s->plan->known->findings, facts);
        s->unsettled += fails && may_be_known && *s->plan->interrupted;
        if (may_be_known ? *s->plan->interrupted : has_alike(kept, facts))
            return true;
    }
    sp_finding_adopt_name(facts, kept);
    const char *name = sp_json_member(facts, "name");
    bool is_new = !json_object_get(kept, name);
    if (is_new && sp_finding_among(facts, kept))
        return true;
    if (json_object_get(facts, "shown"))
        sp_trust(SP_RUNNABLE_SOURCE, (const char *[]){finding->texts[SP_FILE_BEFORE]}, 1);
    if (!sp_file_if_better(&s->filer, finding, json_object_get(kept, name)))
        return true;
    if (!sp_folder_keep(s->plan->folder, finding, s->error))
        return false;
    if (is_new) {
        sp_history_found(s->run.history, name, sp_now() - s->started);
        s->plan->listener.found(s->plan->listener.context, facts);
    }
    s->found |= is_new && fails;
    return true;
}

// Resuming goes back to what the order has left undone, from its nth program on.
static void close_order(supervisor *s, worker_slot *worker, uint64_t done) {
    const sp_order *order = &worker->order;
    if (order->kind == SP_ORDER_SUPPLY && done < order->count &&
        order->first + done < s->first_undone)
        s->first_undone = order->first + done;
    if (order->kind == SP_ORDER_SEED_FILE)
        s->corpus_left -= done;
    worker->busy = false;
}

static void warn_of_death(supervisor *s, const sp_order *order, int signal) {
    if (s->warnings++ >= MAX_WARNINGS)
        return;
    const char *message = sp_format(
        &s->arena,
        "storeproof itself failed (%s) on program %" PRIu64 " of %s, which counts as unknown",
        strsignal(signal), order->first,
        order->kind == SP_ORDER_SUPPLY ? sp_format(&s->arena, "seed %" PRIu64, s->job.supply.seed)
        : order->kind == SP_ORDER_SEED_FILE ? "a corpus file"
                                            : order->path);
    s->plan->listener.warn(s->plan->listener.context, message);
}

static bool give(supervisor *s, uint32_t slot, const sp_order *order) {
    worker_slot *worker = &s->workers[slot];
    worker->order = *order;
    worker->busy = true;
    worker->state->done = 0;
    sp_pulse_set(&worker->state->pulse, SP_MAKING, SP_PATIENCE_SECONDS);
    return sp_pool_give(s->pool, slot, order, s->error);
}

static bool serve(void *context, uint32_t slot, void *order, int channel) {
    supervisor *s = context;
    return sp_carry_out(&s->job, s->workers[slot].state, order, channel, &s->age);
}

// Where the target took the worker down, the next one does the rest with the target in a process of
// its own, and so makes a finding of it. Otherwise the solver overran, or the fault is ours.
static bool replace_dead(void *context, uint32_t slot, sp_loss loss, int signal) {
    supervisor *s = context;
    worker_slot *worker = &s->workers[slot];
    signal = loss == SP_LOST_CRASH && signal != SIGKILL ? signal : 0;
    sp_worker_state *state = worker->state;
    sp_order rest = worker->order;
    rest.first += state->done;
    rest.count -= at_most(state->done, rest.count);
    s->deaths_in_a_row = state->done ? 0 : s->deaths_in_a_row + 1;
    if (s->deaths_in_a_row > MAX_DEATHS_IN_A_ROW)
        return sp_fail(s->error, NULL, 0, "workers keep dying before they finish a program (%s)",
                       signal ? strsignal(signal) : "killed, or out of time");
    bool in_target = state->pulse.activity == SP_IN_TARGET, retries = in_target && !rest.guarded;
    s->unsettled += (in_target || state->reducing) && (s->stopping || !retries);
    state->reducing = false;
    if (retries || s->stopping) {
        rest.guarded = true;
    } else if (rest.count) {
        if (signal)
            warn_of_death(s, &rest, signal);
        state->counts.programs++, state->counts.changed++, state->counts.unknown++;
        rest.first++, rest.count--;
    }
    // What is left of the order is a new one, unless the campaign is ending.
    worker->order.count -= s->stopping ? 0 : rest.count;
    close_order(s, worker, s->stopping ? state->done : worker->order.count);
    return !rest.count || s->stopping || give(s, slot, &rest);
}

static bool hear(void *context, uint32_t slot, json_t *message) {
    (void)slot;
    sp_finding finding = sp_finding_of_message(message);
    bool kept = keep(context, &finding);
    sp_finding_free(&finding);
    return kept;
}

static bool finish_order(void *context, uint32_t slot) {
    supervisor *s = context;
    worker_slot *worker = &s->workers[slot];
    const sp_worker_state *state = worker->state;
    bool never_ran = state->counts.rejected == state->counts.programs;
    s->target_gone |= state->refusals >= MAX_REFUSALS;
    s->stopping |= s->target_gone;
    close_order(s, worker, never_ran && worker->order.kind == SP_ORDER_SUPPLY ? 0 : state->done);
    s->deaths_in_a_row = 0;
    return true;
}

// Counts the workers that have something to do.
static bool hand_out(supervisor *s, uint32_t *busy) {
    *busy = 0;
    for (uint32_t i = 0; i < s->worker_count; i++) {
        worker_slot *worker = &s->workers[i];
        sp_order order;
        if (!worker->busy && next_order(s, &order) && !give(s, i, &order))
            return false;
        worker->state->stop = s->stopping && !s->plan->engine;
        *busy += worker->busy;
    }
    return true;
}

static bool is_late(void *context, uint32_t slot) {
    const supervisor *s = context;
    worker_slot *worker = &s->workers[slot];
    const sp_pulse *pulse = &worker->state->pulse;
    double limit = pulse->seconds, since = pulse->since;
    if (s->stopping && pulse->activity == SP_IN_TARGET && !worker->state->reducing &&
        limit > GRACE_SECONDS)
        limit = GRACE_SECONDS;
    if (sp_now() - since < UNWATCHED_SECONDS)
        return false;
    if (since != worker->watched) {
        worker->watched = since;
        worker->watch = sp_stopwatch_start(sp_pool_pid(s->pool, slot), 0);
        worker->watch.used_before = sp_stopwatch_read(&worker->watch);
    }
    return sp_stopwatch_is_due(&worker->watch) && sp_stopwatch_read(&worker->watch) > limit;
}

static bool tend_engine(supervisor *s, const sp_standing *standing) {
    s->stopping |= s->plan->runs && standing->counts.programs >= s->plan->runs;
    if (!s->stopping)
        return sp_engine_tend(s->plan->engine, s->error);
    sp_engine_stop(s->plan->engine);
    return true;
}

// After an interrupt: keeps what has been sent, and what is being reduced as far as that has got.
static bool collect(supervisor *s) {
    s->stopping = true;
    for (double end = sp_now() + HURRY_SECONDS; sp_now() < end;) {
        bool awaited = false;
        for (uint32_t i = 0; i < s->worker_count; i++) {
            const worker_slot *worker = &s->workers[i];
            worker->state->stop = worker->state->pulse.hurry = true;
            awaited |= worker->busy && worker->state->reducing;
        }
        if (!awaited && !sp_pool_has_news(s->pool))
            return true;
        if (!sp_pool_wait(s->pool, TICK_MILLISECONDS))
            return false;
    }
    for (uint32_t i = 0; i < s->worker_count; i++)
        s->unsettled += s->workers[i].state->reducing;
    return true;
}

static bool supervise(supervisor *s) {
    const sp_campaign *plan = s->plan;
    while (!*plan->interrupted) {
        sp_standing standing = standing_of(s);
        plan->listener.progress(plan->listener.context, &standing);
        if (sp_history_is_due(s->run.history, standing.seconds))
            note_history(s, &standing);
        s->stopping |= s->job.deadline > 0 && sp_now() >= s->job.deadline;
        if (plan->stop_at_first && s->found)
            return true;
        uint32_t busy;
        if ((plan->engine && !tend_engine(s, &standing)) || !hand_out(s, &busy))
            return false;
        if (!busy && (!plan->engine || s->stopping))
            return true;
        if (!sp_pool_wait(s->pool, TICK_MILLISECONDS) ||
            (sp_now() - s->saved > SAVE_SECONDS && !save(s)))
            return false;
    }
    return collect(s);
}

static bool set_up(supervisor *s) {
    const sp_campaign *plan = s->plan;
    const sp_subject *subject = &plan->job.ctx->whole;
    s->job.deadline = plan->seconds > 0 ? s->started + plan->seconds : 0;
    s->run = (sp_fuzz_run){.id = sp_fresh_number(),
                           .seed = s->job.supply.seed,
                           .target = subject->text,
                           .version = subject->target->version};
    // An engine reports only its totals.
    s->run.history = plan->engine ? sp_history_new(NULL, "inputs in the engine's corpus")
                     : sp_shows_steps(subject->target->compiler) ? sp_history_new("steps", NULL)
                     : sp_names_rewrites(subject->target)
                         ? sp_history_new("rewrites", "situations of the rules")
                         : sp_history_new("programs", "kinds of change");
    s->next = sp_ledger_next(plan->folder->ledger, subject->text, s->run.seed);
    const char *name;
    const json_t *facts;
    json_object_foreach(plan->folder->findings, name, facts) {
        if (sp_known_name(plan->known, facts))
            json_object_set_new(s->known_met, sp_known_name(plan->known, facts), json_true());
    }
    s->job.known = plan->known;
    s->job.kept = plan->folder->findings;
    s->job.has_known = json_object_size(plan->known->findings) > 0;
    for (uint32_t i = 0; i < s->job.supply.corpus.count; i++)
        s->corpus_left += s->job.supply.corpus.at[i].count;
    // An engine runs its own processes, and one worker examines its crash files.
    uint32_t wanted = plan->engine ? 1 : plan->jobs;
    s->workers = SP_NEW_ARRAY(&s->arena, worker_slot, wanted);
    s->pool = sp_pool_new(&(sp_pool_plan){wanted, sizeof(sp_order), plan->memory, s, serve, hear,
                                          finish_order, is_late, replace_dead});
    for (; s->worker_count < wanted; s->worker_count++) {
        void *state = mmap(NULL, sizeof(sp_worker_state), PROT_READ | PROT_WRITE,
                           MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (state == MAP_FAILED)
            return sp_fail(s->error, NULL, 0, "cannot start a worker: %s", strerror(errno));
        s->workers[s->worker_count].state = state;
    }
    return true;
}

bool sp_campaign_run(const sp_campaign *campaign, sp_standing *standing, sp_reach *reach,
                     sp_error *error) {
    supervisor s = {.plan = campaign,
                    .job = campaign->job,
                    .reach = reach,
                    .first_undone = UINT64_MAX,
                    .started = sp_now(),
                    .known_met = json_object(),
                    .error = error};
    bool ran = set_up(&s) && save(&s) && supervise(&s);
    if (campaign->engine)
        sp_engine_stop(campaign->engine);
    sp_pool_free(s.pool);
    ran = ran && save(&s);
    *standing = standing_of(&s);
    note_history(&s, standing);
    for (uint32_t i = 0; i < s.worker_count; i++)
        munmap(s.workers[i].state, sizeof(sp_worker_state));
    sp_history_free(s.run.history);
    json_decref(s.known_met);
    sp_arena_free(&s.filer.arena);
    sp_arena_free(&s.arena);
    return ran;
}
