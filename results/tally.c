// Rows are few, so they are searched in order.
#include "results/tally.h"

#include <stdio.h>
#include <string.h>

#include "bridge/system/disk.h"
#include "results/cause.h"

enum { LAST_ROW = SP_TALLY_ROWS - 1 };

const char *sp_outcome_name(uint32_t outcome) {
    return outcome == SP_ONLY_TESTED ? "tested" : sp_verdict_name((sp_verdict)outcome);
}

uint64_t *sp_tally_pass(sp_tally *tally, const char *pass) {
    struct sp_tally_pass *row = tally->passes, *last = row + LAST_ROW;
    while (row < last && row->name[0] && strncmp(row->name, pass, SP_TALLY_TEXT - 1) != 0)
        row++;
    if (!row->name[0])
        snprintf(row->name, sizeof row->name, "%.255s", row == last ? "other passes" : pass);
    return row->outcomes;
}

void sp_tally_reason(sp_tally *tally, const char *reason, uint64_t count) {
    sp_cause gist = sp_cause_of_message(reason);
    uint64_t key = sp_hash_bytes(gist.text, strlen(gist.text));
    struct sp_tally_reason *row = tally->reasons, *last = row + LAST_ROW;
    while (row < last && row->count && row->key != key)
        row++;
    if (!row->count)
        snprintf(row->example, sizeof row->example, "%.255s",
                 row == last ? "other reasons" : reason);
    row->key = key;
    row->count += count;
}

void sp_tally_note(sp_tally *tally, const char *pass, uint32_t outcome, const char *reason) {
    if (!tally)
        return;
    sp_tally_pass(tally, pass)[outcome]++;
    if (outcome == SP_BOUNDED || outcome == SP_UNKNOWN)
        sp_tally_reason(tally, reason, 1);
}

// Takes over the value. Unlike json_object_set_new, it copes with a key of any bytes.
static void set_member(json_t *object, const char *key, json_t *value) {
    json_t *plain = sp_json_text(key);
    json_object_set_new(object, json_string_value(plain), value);
    json_decref(plain);
}

void sp_tally_to_json(const sp_tally *tally, json_t *object) {
    json_t *passes = json_object(), *reasons = json_object();
    for (int i = 0; i < SP_TALLY_ROWS && tally->passes[i].name[0]; i++) {
        json_t *row = json_object();
        for (uint32_t outcome = 0; outcome < SP_OUTCOMES; outcome++)
            json_object_set_new(row, sp_outcome_name(outcome),
                                json_integer((json_int_t)tally->passes[i].outcomes[outcome]));
        set_member(passes, tally->passes[i].name, row);
    }
    for (int i = 0; i < SP_TALLY_ROWS && tally->reasons[i].count; i++)
        set_member(reasons, tally->reasons[i].example,
                   json_integer((json_int_t)tally->reasons[i].count));
    json_object_set_new(object, "passes", passes);
    json_object_set_new(object, "reasons", reasons);
}

void sp_tally_add_json(sp_tally *tally, const json_t *object) {
    const char *text;
    const json_t *value;
    json_object_foreach(json_object_get(object, "passes"), text, value) {
        uint64_t *outcomes = sp_tally_pass(tally, text);
        for (uint32_t outcome = 0; outcome < SP_OUTCOMES; outcome++)
            outcomes[outcome] +=
                (uint64_t)json_integer_value(json_object_get(value, sp_outcome_name(outcome)));
    }
    json_object_foreach(json_object_get(object, "reasons"), text, value) {
        sp_tally_reason(tally, text, (uint64_t)json_integer_value(value));
    }
}

void sp_tally_add(sp_tally *tally, const sp_tally *more) {
    json_t *json = json_object();
    sp_tally_to_json(more, json);
    sp_tally_add_json(tally, json);
    json_decref(json);
}
