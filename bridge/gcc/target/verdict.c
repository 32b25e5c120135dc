// Most runs are right by their statements alone. The others get more of what GCC knew, first what
// can be checked and last what has to be believed. A counterexample counts only once it holds up
// against all of that.
#include "bridge/gcc/target/verdict.h"

#include <math.h>
#include <string.h>

#include "bridge/gcc/import.h"
#include "bridge/gcc/target/doubts.h"
#include "core/base/clock.h"
#include "core/base/format.h"
#include "verify/concrete/counterexample.h"

typedef struct attempt {
    sp_gcc_import import;
    sp_result result;
} attempt;

typedef struct trial {
    sp_arena *arena;
    const sp_gcc_node *pair;
    const sp_step *step;
    const sp_judging *judging;
    double deadline;
    uint32_t queries;
    attempt best;
    bool is_quick;
    bool is_suspect, is_cleared; // some reading has a counterexample; but not the one that counts
    const char *doubt, *assumes;
    const sp_gcc_import *in_hand;
} trial;

static void discard(attempt *it) {
    sp_result_free(&it->result);
    sp_module_free(it->import.module);
    it->import.module = NULL;
}

static bool admits(void *context, const sp_counterexample *found) {
    trial *t = context;
    const char *why = sp_gcc_doubt(t->arena, t->in_hand, t->step, found);
    t->doubt = why ? why : t->doubt;
    return !why;
}

static attempt check_as(trial *t, sp_gcc_reading reading, double share) {
    reading.pass = t->step->pass;
    attempt made = {sp_gcc_import_pair(t->arena, t->pair, t->step->position, reading),
                    {SP_UNKNOWN, .changed = true}};
    if (made.import.is_lopsided && reading.to_refute) {
        discard(&made);
        reading.bodies = false;
        return check_as(t, reading, share);
    }
    sp_check_options options = t->judging->check;
    double left = t->deadline - sp_cpu_now(), least = options.timeout / 20;
    options.timeout = left * share > least ? left * share : least;
    options.no_vacuity_check |= reading.to_refute;
    options.quick |= reading.to_refute ? t->judging->only_runs : t->is_quick;
    options.admits = reading.to_refute ? admits : NULL;
    options.context = t;
    t->in_hand = &made.import;
    sp_error error;
    if (sp_comparable(made.import.before, made.import.after, &error))
        made.result = sp_check(sp_judging_checker(t->judging), made.import.before,
                               made.import.after, &options);
    else
        snprintf(made.result.reason, sizeof made.result.reason, "the pass changed the signature");
    t->in_hand = NULL;
    t->queries += made.result.queries;
    return made;
}

static bool has_time(const trial *t) {
    return sp_cpu_now() < t->deadline;
}

static void keep(trial *t, attempt better) {
    discard(&t->best);
    t->best = better;
}

static void doubt(trial *t, const char *why) {
    sp_result_free(&t->best.result);
    t->best.result.verdict = SP_UNKNOWN;
    snprintf(t->best.result.reason, sizeof t->best.result.reason, "%s", why);
}

static bool is_refuted(trial *t) {
    if (!t->is_suspect || t->is_cleared)
        return false;
    sp_gcc_reading reading = {.bodies = true, .to_refute = true};
    attempt made = check_as(t, reading, 0.8);
    t->is_cleared = !made.result.counterexample;
    if (!t->is_cleared) {
        keep(t, made);
        return true;
    }
    discard(&made);
    if (t->best.result.counterexample || t->doubt)
        doubt(t, t->doubt ? t->doubt : "it differs only on inputs that GCC may have ruled out");
    return false;
}

// Returns whether the pair is decided.
static bool try_reading(trial *t, sp_gcc_reading reading, double share) {
    attempt made = check_as(t, reading, share);
    t->is_suspect |= made.result.counterexample != NULL;
    bool says_more = made.result.verdict == SP_BOUNDED && t->best.result.verdict == SP_UNKNOWN;
    if (!t->best.import.module || made.result.verdict == SP_PROVED || says_more)
        keep(t, made);
    else
        discard(&made);
    return t->best.result.verdict == SP_PROVED || is_refuted(t);
}

static const char *believed(trial *t) {
    const sp_gcc_import *import = &t->best.import;
    return import->summarized
               ? sp_format(t->arena, "GCC's summary of the callee %s", import->summarized)
               : sp_format(t->arena, "GCC's points-to set for the restrict parameter %s",
                           import->restricted);
}

static bool try_readings(trial *t, sp_gcc_reading *reading) {
    *reading = (sp_gcc_reading){0};
    if (try_reading(t, *reading, t->is_quick ? 1 : 0.5))
        return true;
    sp_gcc_import first = t->best.import;
    if (first.before->unsupported || first.after->unsupported || t->judging->only_runs)
        return false;
    reading->bodies = first.has_bodies;
    if (reading->bodies && has_time(t) && try_reading(t, *reading, 0.5))
        return true;
    *reading = (sp_gcc_reading){.facts = true};
    return first.has_facts && has_time(t) && try_reading(t, *reading, 0.5);
}

// The quick search decides most pairs, so each reading has its turn at that first.
static bool decide(trial *t, sp_gcc_reading *reading) {
    t->is_quick = true;
    if (try_readings(t, reading))
        return true;
    if (t->judging->patience > 0)
        t->deadline = fmin(t->deadline, sp_cpu_now() + t->judging->patience);
    t->is_quick = t->judging->only_runs || t->judging->check.quick;
    if (!t->is_quick && has_time(t) && try_readings(t, reading))
        return true;
    const sp_gcc_import *first = &t->best.import;
    *reading = (sp_gcc_reading){.summaries = true};
    if (t->judging->only_runs || (!first->summarized && !first->restricted) ||
        !try_reading(t, *reading, 1))
        return false;
    t->assumes = t->best.result.verdict == SP_PROVED ? believed(t) : NULL;
    return true;
}

// A range that after adds is a promise, which later passes will use. It is taken on trust only
// once the solver has had its try.
static void check_new_facts(trial *t, sp_gcc_reading reading) {
    const char *name = sp_gcc_new_fact(t->arena, t->pair);
    if (!name || reading.facts || t->assumes)
        return;
    reading.facts = true;
    attempt made = check_as(t, reading, 1);
    bool holds = made.result.verdict == SP_PROVED;
    discard(&made);
    if (holds)
        return;
    const char *range = sp_format(t->arena, "the range that the pass gave to %s", name);
    if (t->judging->only_runs)
        doubt(t, sp_format(t->arena, "%s is not shown to hold", range));
    else
        t->assumes = range;
}

sp_judged sp_gcc_judge(sp_arena *arena, const sp_gcc_node *pair, const sp_step *step,
                       const sp_judging *judging) {
    double start = sp_cpu_now();
    trial t = {arena, pair, step, judging, .deadline = start + judging->check.timeout};
    sp_gcc_reading reading = {0};
    if (decide(&t, &reading) && t.best.result.verdict == SP_PROVED)
        check_new_facts(&t, reading);
    sp_result result = t.best.result;
    result.seconds = sp_cpu_now() - start;
    result.queries = t.queries;
    result.changed = true;
    if (t.assumes)
        snprintf(result.reason, sizeof result.reason, "it rests on %s, which is not checked",
                 t.assumes);
    const sp_gcc_import *import = &t.best.import;
    sp_judged judged =
        sp_judged_pair(import->module, import->before, import->after, step, judging, result);
    judged.assumes = t.assumes;
    return judged;
}
