// Seeds and ids are stored as strings, since JSON's readers lose the low bits of large numbers.
#include "results/ledger.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/system/disk.h"

json_t *sp_ledger_entries(const json_t *ledger) {
    return json_object_get(ledger, "sittings");
}

sp_fuzz_run sp_fuzz_run_of(const json_t *entry) {
    return (sp_fuzz_run){.id = strtoull(sp_json_member(entry, "id"), NULL, 16),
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

static bool is_number(const char *text, const char *digits) {
    return *text && !text[strspn(text, digits)];
}

// No campaign counts this far, and sums of such numbers cannot wrap round.
static bool is_count(const json_t *number) {
    return json_is_integer(number) && (uint64_t)json_integer_value(number) >> 56 == 0;
}

// The name of a member whose value no run could have, or NULL.
static const char *impossible_member(const json_t *entry) {
    if (!is_number(sp_json_member(entry, "id"), "0123456789abcdef"))
        return "id";
    if (!is_number(sp_json_member(entry, "seed"), "0123456789"))
        return "seed";
    if (!is_count(json_object_get(entry, "next")))
        return "next";
    const char *name;
    const json_t *count;
    json_object_foreach(json_object_get(entry, "counts"), name, count) {
        if (!is_count(count))
            return name;
    }
    return NULL;
}

static bool check_entry(const char *path, json_t *entry, sp_error *error) {
    json_error_t problem;
    if (json_unpack_ex(entry, &problem, JSON_VALIDATE_ONLY, "{ss ss ss sI s{}}", "id", "seed",
                       "target", "next", "counts") != 0)
        return sp_fail(error, path, 0, "the ledger is damaged: %s", problem.text);
    const char *member = impossible_member(entry);
    return !member ||
           sp_fail(error, path, 0, "the ledger is damaged: a sitting has a bad \"%s\"", member);
}

json_t *sp_ledger_read(const char *path, sp_error *error) {
    json_t *ledger = sp_disk_read_json(path, SP_LEDGER_FORMAT, error);
    if (!ledger)
        return NULL;
    const json_t *entries = sp_ledger_entries(ledger);
    bool sound = json_is_array(entries) ||
                 sp_fail(error, path, 0, "the ledger is damaged: \"sittings\" is not a list");
    for (size_t i = 0; sound && i < json_array_size(entries); i++)
        sound = check_entry(path, json_array_get(entries, i), error);
    if (sound)
        return ledger;
    json_decref(ledger);
    return NULL;
}

// `next` stands still while an engine or a corpus runs.
static bool is_later(sp_fuzz_run a, sp_fuzz_run b) {
    return a.next != b.next ? a.next > b.next : a.seconds > b.seconds;
}

// Takes over the reference to `entry`.
static void put(json_t *ledger, json_t *entry) {
    json_t *entries = sp_ledger_entries(ledger);
    for (size_t i = json_array_size(entries); i--;) {
        const json_t *old = json_array_get(entries, i);
        if (!json_equal(json_object_get(old, "id"), json_object_get(entry, "id")))
            continue;
        if (!is_later(sp_fuzz_run_of(old), sp_fuzz_run_of(entry)))
            json_array_set(entries, i, entry);
        json_decref(entry);
        return;
    }
    json_array_append_new(entries, entry);
}

void sp_ledger_record(json_t *ledger, const sp_fuzz_run *run) {
    json_t *counts = json_object();
    sp_counts_to_json(&run->counts, counts);
    json_t *entry =
        json_pack("{so so so so sI sf so}", "id", json_sprintf("%016" PRIx64, run->id), "target",
                  sp_json_text(run->target), "version", sp_json_text(run->version), "seed",
                  json_sprintf("%" PRIu64, run->seed), "next", (json_int_t)run->next, "seconds",
                  run->seconds, "counts", counts);
    if (run->history)
        sp_history_to_json(run->history, entry);
    put(ledger, entry);
}

void sp_ledger_merge(json_t *ledger, const json_t *other) {
    for (size_t i = 0; i < json_array_size(sp_ledger_entries(other)); i++)
        put(ledger, json_deep_copy(json_array_get(sp_ledger_entries(other), i)));
}

sp_counts sp_ledger_counts(const json_t *ledger) {
    sp_counts total = {0};
    for (size_t i = 0; i < json_array_size(sp_ledger_entries(ledger)); i++) {
        sp_fuzz_run run = sp_fuzz_run_of(json_array_get(sp_ledger_entries(ledger), i));
        sp_counts_add(&total, &run.counts);
    }
    return total;
}

bool sp_ledger_has_target(const json_t *ledger, const char *target) {
    for (size_t i = 0; i < json_array_size(sp_ledger_entries(ledger)); i++)
        if (strcmp(sp_fuzz_run_of(json_array_get(sp_ledger_entries(ledger), i)).target, target) ==
            0)
            return true;
    return false;
}

sp_fuzz_run sp_ledger_last(const json_t *ledger) {
    size_t count = json_array_size(sp_ledger_entries(ledger));
    return count ? sp_fuzz_run_of(json_array_get(sp_ledger_entries(ledger), count - 1))
                 : (sp_fuzz_run){0};
}

uint64_t sp_ledger_next(const json_t *ledger, const char *target, uint64_t seed) {
    uint64_t next = 0;
    for (size_t i = 0; i < json_array_size(sp_ledger_entries(ledger)); i++) {
        sp_fuzz_run run = sp_fuzz_run_of(json_array_get(sp_ledger_entries(ledger), i));
        if (run.seed == seed && strcmp(run.target, target) == 0 && run.next > next)
            next = run.next;
    }
    return next;
}
