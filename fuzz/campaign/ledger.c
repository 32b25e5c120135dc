// Seeds and ids are stored as strings, since JSON's readers lose the low bits of large numbers.
#include "fuzz/campaign/ledger.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/campaign/disk.h"

json_t *sp_ledger_entries(const json_t *ledger) {
    return json_object_get(ledger, "sittings");
}

sp_sitting sp_sitting_of(const json_t *entry) {
    return (sp_sitting){.id = strtoull(sp_json_member(entry, "id"), NULL, 16),
                        .seed = strtoull(sp_json_member(entry, "seed"), NULL, 10),
                        .next = (uint64_t)json_integer_value(json_object_get(entry, "next")),
                        .seconds = json_number_value(json_object_get(entry, "seconds")),
                        .target = json_string_value(json_object_get(entry, "target")),
                        .version = sp_json_member(entry, "version"),
                        .counts = sp_counts_from_json(json_object_get(entry, "counts"))};
}

json_t *sp_ledger_new(void) {
    return json_pack("{si s[]}", "format", SP_LEDGER_FORMAT, "sittings");
}

json_t *sp_ledger_read(const char *path, sp_error *error) {
    json_t *ledger = sp_disk_read_json(path, SP_LEDGER_FORMAT, error);
    if (!ledger)
        return NULL;
    json_error_t problem = {.text = "\"sittings\" is not a list"};
    bool sound = json_is_array(sp_ledger_entries(ledger));
    for (size_t i = 0; sound && i < json_array_size(sp_ledger_entries(ledger)); i++)
        sound = json_unpack_ex(json_array_get(sp_ledger_entries(ledger), i), &problem,
                               JSON_VALIDATE_ONLY, "{ss ss ss sI s{}}", "id", "seed", "target",
                               "next", "counts") == 0;
    if (sound)
        return ledger;
    sp_fail(error, path, 0, "the ledger is damaged: %s", problem.text);
    json_decref(ledger);
    return NULL;
}

// Takes over the reference to `entry`.
static void put(json_t *ledger, json_t *entry) {
    json_t *entries = sp_ledger_entries(ledger);
    for (size_t i = json_array_size(entries); i--;) {
        const json_t *old = json_array_get(entries, i);
        if (!json_equal(json_object_get(old, "id"), json_object_get(entry, "id")))
            continue;
        if (sp_sitting_of(old).next <= sp_sitting_of(entry).next)
            json_array_set(entries, i, entry);
        json_decref(entry);
        return;
    }
    json_array_append_new(entries, entry);
}

void sp_ledger_record(json_t *ledger, const sp_sitting *sitting) {
    json_t *counts = json_object();
    sp_counts_to_json(&sitting->counts, counts);
    json_t *entry =
        json_pack("{so so so so sI sf so}", "id", json_sprintf("%016" PRIx64, sitting->id),
                  "target", sp_json_text(sitting->target), "version",
                  sp_json_text(sitting->version), "seed", json_sprintf("%" PRIu64, sitting->seed),
                  "next", (json_int_t)sitting->next, "seconds", sitting->seconds, "counts", counts);
    if (sitting->history)
        sp_history_to_json(sitting->history, entry);
    put(ledger, entry);
}

void sp_ledger_merge(json_t *ledger, const json_t *other) {
    for (size_t i = 0; i < json_array_size(sp_ledger_entries(other)); i++)
        put(ledger, json_deep_copy(json_array_get(sp_ledger_entries(other), i)));
}

sp_counts sp_ledger_counts(const json_t *ledger) {
    sp_counts total = {0};
    for (size_t i = 0; i < json_array_size(sp_ledger_entries(ledger)); i++) {
        sp_sitting sitting = sp_sitting_of(json_array_get(sp_ledger_entries(ledger), i));
        sp_counts_add(&total, &sitting.counts);
    }
    return total;
}

bool sp_ledger_has_target(const json_t *ledger, const char *target) {
    for (size_t i = 0; i < json_array_size(sp_ledger_entries(ledger)); i++)
        if (strcmp(sp_sitting_of(json_array_get(sp_ledger_entries(ledger), i)).target, target) == 0)
            return true;
    return false;
}

sp_sitting sp_ledger_last(const json_t *ledger) {
    size_t count = json_array_size(sp_ledger_entries(ledger));
    return count ? sp_sitting_of(json_array_get(sp_ledger_entries(ledger), count - 1))
                 : (sp_sitting){0};
}

uint64_t sp_ledger_next(const json_t *ledger, const char *target, uint64_t seed) {
    uint64_t next = 0;
    for (size_t i = 0; i < json_array_size(sp_ledger_entries(ledger)); i++) {
        sp_sitting sitting = sp_sitting_of(json_array_get(sp_ledger_entries(ledger), i));
        if (sitting.seed == seed && strcmp(sitting.target, target) == 0 && sitting.next > next)
            next = sitting.next;
    }
    return next;
}
