#include "cli/check/suspects.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/system/disk.h"
#include "cli/check/tally.h"
#include "cli/common/output.h"

enum { MOST_PRINTED = 20 };

static json_int_t count_in(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static void count_up(json_t *object, const char *key) {
    json_object_set_new(object, key, json_integer(count_in(object, key) + 1));
}

static json_t *entry_for(sp_suspects *suspects, const json_t *record, const char *source) {
    sp_arena arena = {0};
    const char *key =
        sp_format(&arena, "%s\n%s", source ? source : "", sp_json_member(record, "function"));
    if (!suspects->functions)
        suspects->functions = json_object();
    json_t *entry = json_object_get(suspects->functions, key);
    if (!entry) {
        entry = json_pack("{sO sO* so* si si s{}}", "function", json_object_get(record, "function"),
                          "demangled", json_object_get(record, "demangled"), "source",
                          source ? sp_json_text(source) : NULL, "refuted", 0, "open", 0, "passes");
        json_object_set_new_nocheck(suspects->functions, key, entry);
    }
    sp_arena_free(&arena);
    return entry;
}

void sp_suspects_add(sp_suspects *suspects, const json_t *record, const char *source) {
    sp_verdict verdict = sp_record_verdict(record);
    bool otherwise = verdict != SP_PROVED && json_object_get(record, "otherwise");
    if (json_is_true(json_object_get(record, "memory"))) {
        suspects->changes++;
        suspects->proved += verdict == SP_PROVED || otherwise;
        suspects->otherwise += otherwise;
    }
    const char *function = sp_json_member(record, "function"),
               *pass = sp_json_member(record, "pass");
    if (verdict == SP_PROVED || otherwise || !*pass || !*function ||
        !strcmp(function, SP_WHOLE_UNIT))
        return;
    json_t *entry = entry_for(suspects, record, source);
    bool is_harmful = verdict == SP_REFUTED && sp_record_harm(record) != SP_HARM_TOLERATED;
    count_up(entry, is_harmful ? "refuted" : "open");
    count_up(json_object_get(entry, "passes"), pass);
}

static int by_suspicion(const void *a, const void *b) {
    static const char *const counts[] = {"refuted", "open"};
    const json_t *first = *(json_t *const *)a, *second = *(json_t *const *)b;
    for (size_t i = 0; i < SP_COUNT_OF(counts); i++)
        if (count_in(first, counts[i]) != count_in(second, counts[i]))
            return count_in(first, counts[i]) > count_in(second, counts[i]) ? -1 : 1;
    int order = strcmp(sp_json_member(first, "source"), sp_json_member(second, "source"));
    return order ? order
                 : strcmp(sp_json_member(first, "function"), sp_json_member(second, "function"));
}

static json_t *in_order(const sp_suspects *suspects) {
    sp_arena arena = {0};
    SP_VEC(json_t *) entries = {0};
    const char *key;
    json_t *entry, *list = json_array();
    json_object_foreach(suspects->functions, key, entry) {
        SP_PUSH(&arena, entries, entry);
    }
    if (entries.count)
        qsort((void *)entries.at, entries.count, sizeof(json_t *), by_suspicion);
    for (uint32_t i = 0; i < entries.count; i++)
        json_array_append(list, entries.at[i]);
    sp_arena_free(&arena);
    return list;
}

static void print_entry(FILE *out, const json_t *entry) {
    const char *name = sp_json_member(entry, "demangled"),
               *source = sp_json_member(entry, "source");
    fputs("  ", out);
    sp_print_plain(out, *name ? name : sp_json_member(entry, "function"));
    fputs(*source ? " in " : "", out);
    sp_print_plain(out, source);
    const char *pass, *lead = count_in(entry, "refuted") ? " (refuted): " : ": ";
    json_t *count;
    json_object_foreach(json_object_get(entry, "passes"), pass, count) {
        fputs(lead, out);
        sp_print_plain(out, pass);
        if (json_integer_value(count) > 1)
            fprintf(out, " (%" JSON_INTEGER_FORMAT " runs)", json_integer_value(count));
        lead = ", ";
    }
    fputc('\n', out);
}

void sp_print_suspects(FILE *out, const sp_suspects *suspects) {
    if (!suspects->changes)
        return;
    // Rounded down, so that only all is 100%.
    uint64_t tenths = 1000 * suspects->proved / suspects->changes;
    fprintf(out, "changes to memory: %" PRIu64 " of %" PRIu64 " proved (%" PRIu64 ".%" PRIu64 "%%)",
            suspects->proved, suspects->changes, tenths / 10, tenths % 10);
    if (suspects->otherwise)
        fprintf(out, ", %" PRIu64 " of them but for a known looseness", suspects->otherwise);
    json_t *list = in_order(suspects);
    size_t count = json_array_size(list);
    if (count)
        fprintf(out, "\n%zu function%s left to suspect:\n", count, count == 1 ? " is" : "s are");
    else
        fputs("\nno function is left to suspect\n", out);
    for (size_t i = 0; i < count && i < MOST_PRINTED; i++)
        print_entry(out, json_array_get(list, i));
    if (count > MOST_PRINTED)
        fprintf(out, "  and %zu more, which `report --json` lists\n", count - MOST_PRINTED);
    json_decref(list);
}

void sp_suspects_json(const sp_suspects *suspects, json_t *object) {
    if (!suspects->changes)
        return;
    json_object_set_new(object, "memory",
                        json_pack("{sI sI sI}", "changes", (json_int_t)suspects->changes, "proved",
                                  (json_int_t)suspects->proved, "otherwise",
                                  (json_int_t)suspects->otherwise));
    json_object_set_new(object, "suspects", in_order(suspects));
}

void sp_suspects_free(sp_suspects *suspects) {
    json_decref(suspects->functions);
    suspects->functions = NULL;
}
