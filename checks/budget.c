#include "checks/budget.h"

#include <math.h>
#include <stdlib.h>

#include "bridge/system/stopwatch.h"
#include "core/base/clock.h"
#include "core/base/words.h"

// Most looks end long before their limit, so each may take this many times its share of the
// budget. A quick one gets the least whatever is left, and a closer one is not begun with less.
static const double OVERBOOKING = 3, LEAST_QUICK_SECONDS = 0.01, LEAST_CLOSER_SECONDS = 0.04;
// A few small runs are somebody's test, and no build: they get up to these seconds, and the fewer
// the more their text exceeds these bytes.
static const double SMALL_SECONDS = 0.25, SMALL_BYTES = 100000;

// A compiler and the workers of a round count once they have ended.
static double time_left(const sp_budget *b) {
    return fmax(b->least, b->seconds - sp_cpu_now() - sp_children_seconds());
}

static void share_out(sp_budget *b) {
    double rest = 0;
    for (uint32_t i = b->round.count; i--;) {
        sp_budget_item *it = b->round.at[i];
        if (it->unit->is_rationed)
            it->share = (double)it->unit->size / (rest += (double)it->unit->size);
    }
    b->heard = 0;
}

void sp_budget_begin(sp_budget *b, double seconds) {
    if (seconds <= 0)
        return;
    double bytes = 0;
    for (uint32_t i = 0; i < b->round.count; i++)
        bytes += (double)b->round.at[i]->unit->size;
    b->seconds = seconds;
    b->least = SMALL_SECONDS * SMALL_BYTES / fmax(bytes, SMALL_BYTES);
    b->left = time_left(b);
    share_out(b);
}

void sp_budget_limit(const sp_budget *b, const sp_budget_item *item, sp_check_options *limits) {
    if (item->share <= 0)
        return;
    limits->quick = limits->no_solver = !b->closer;
    limits->no_vacuity_check = true;
    // The first round leaves something for the second.
    double seconds = fmin(b->closer ? 1 : 0.5, OVERBOOKING * item->share) * b->left;
    limits->timeout = fmin(limits->timeout,
                           fmax(seconds, b->closer ? LEAST_CLOSER_SECONDS : LEAST_QUICK_SECONDS));
}

static double seconds_of(const json_t *record) {
    return json_number_value(json_object_get(record, "seconds"));
}

// A closer look that is cut short takes nothing from what the quick one has found.
static void keep_better(sp_budget_item *it, json_t *record) {
    double seconds = seconds_of(it->record) + seconds_of(record);
    if (!it->record || sp_record_verdict(record) >= sp_record_verdict(it->record) ||
        json_object_get(record, "otherwise")) {
        json_decref(it->record);
        it->record = json_incref(record);
    }
    json_object_set_new(it->record, "seconds", json_real(seconds));
}

bool sp_budget_hold(sp_budget *b, json_t *record) {
    sp_budget_item *it = b->round.at[b->heard++];
    b->left -= it->share > 0 ? seconds_of(record) : 0;
    keep_better(it, record);
    return !b->closer || b->left >= LEAST_CLOSER_SECONDS;
}

static bool is_open(const json_t *record, sp_harms fail_on) {
    return !sp_record_is_proof(record, fail_on) &&
           !json_object_get(json_object_get(record, "private"), "unread") &&
           (sp_record_verdict(record) != SP_REFUTED || sp_record_harm(record) == SP_HARM_TOLERATED);
}

static int by_size(const void *a, const void *b) {
    size_t first = (*(sp_budget_item *const *)a)->unit->size,
           second = (*(sp_budget_item *const *)b)->unit->size;
    return (first > second) - (first < second);
}

// The smallest go first, since they are the soonest decided.
bool sp_budget_look_closer(sp_budget *b, sp_harms fail_on) {
    b->round.count = 0;
    for (uint32_t i = 0; i < b->heard; i++) {
        sp_budget_item *it = b->round.at[i];
        if (it->share <= 0 || !is_open(it->record, fail_on))
            continue;
        b->round.at[b->round.count++] = it;
        if (sp_record_verdict(it->record) == SP_UNKNOWN &&
            !sp_starts_with(sp_json_member(it->record, "reason"), "not modelled"))
            sp_record_set(it->record, "reason",
                          "the build's time for checks ran out: give --timeout for more");
    }
    b->left = time_left(b);
    if (!b->round.count || b->left < LEAST_CLOSER_SECONDS)
        return false;
    qsort((void *)b->round.at, b->round.count, sizeof(sp_budget_item *), by_size);
    b->closer = true;
    share_out(b);
    return true;
}
