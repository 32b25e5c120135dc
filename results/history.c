// However long a run runs, its entry stays small: a full list of samples loses every other one,
// and is then filled half as fast.
#include "results/history.h"

#include <stdlib.h>
#include <time.h>

static const double FIRST_INTERVAL = 0.1;

sp_history *sp_history_new(const char *unit, const char *coverage) {
    sp_history *history = calloc(1, sizeof *history);
    if (!history)
        abort();
    history->unit = unit;
    history->coverage = coverage;
    history->found = json_object();
    history->started = time(NULL);
    history->interval = FIRST_INTERVAL;
    return history;
}

void sp_history_free(sp_history *history) {
    if (history)
        json_decref(history->found);
    free(history);
}

bool sp_history_is_due(const sp_history *history, double seconds) {
    uint32_t count = history->sample_count;
    return !count || seconds - history->samples[count - 1].seconds >= history->interval;
}

void sp_history_sample(sp_history *history, double seconds, const sp_counts *counts,
                       uint64_t coverage) {
    sp_sample *samples = history->samples;
    uint32_t count = history->sample_count;
    if (count > 1 && samples[count - 1].seconds - samples[count - 2].seconds < history->interval)
        count--;
    if (count == SP_MAX_SAMPLES) {
        for (count = 0; count < SP_MAX_SAMPLES / 2; count++)
            samples[count] = samples[2 * count];
        history->interval *= 2;
    }
    samples[count] = (sp_sample){seconds, counts->programs, counts->changed, coverage};
    history->sample_count = count + 1;
}

void sp_history_found(sp_history *history, const char *name, double seconds) {
    json_object_set_new(history->found, name, json_real(seconds));
}

void sp_history_to_json(const sp_history *history, json_t *entry) {
    json_t *samples = json_array();
    for (uint32_t i = 0; i < history->sample_count; i++) {
        const sp_sample *sample = &history->samples[i];
        json_array_append_new(samples,
                              json_pack("[f I I I]", sample->seconds, (json_int_t)sample->programs,
                                        (json_int_t)sample->changed, (json_int_t)sample->coverage));
    }
    json_object_update_new(entry,
                           json_pack("{sI ss* ss* so so}", "started", (json_int_t)history->started,
                                     "unit", history->unit, "coverage", history->coverage, "found",
                                     json_copy(history->found), "history", samples));
    if (history->unit)
        sp_tally_to_json(&history->tally, entry);
}
