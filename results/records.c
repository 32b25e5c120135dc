#include "results/records.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "bridge/system/disk.h"
#include "core/base/map.h"

// Enough digits for the milliseconds of a time.
enum { LINE_STYLE = JSON_COMPACT | JSON_REAL_PRECISION(13), LONGEST_STEM = 40 };

json_t *sp_json_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return json_real((double)now.tv_sec + floor((double)now.tv_nsec / 1e6) / 1e3);
}

sp_records *sp_records_new(const char *command, sp_words operands) {
    sp_records *records = calloc(1, sizeof *records);
    if (!records)
        abort();
    sp_text_open(&records->lines);
    sp_arena arena = {0};
    records->identity = operands;
    records->header =
        json_pack("{si ss so so}", "format", SP_RECORDS_FORMAT, "command", command, "unit",
                  sp_json_text(sp_join(&arena, operands)), "time", sp_json_time());
    char *folder = getcwd(NULL, 0);
    if (folder)
        json_object_set_new(records->header, "folder", sp_json_text(folder));
    free(folder);
    sp_arena_free(&arena);
    return records;
}

void sp_records_add(sp_records *records, const json_t *record, const json_t *more) {
    json_t *line = json_copy((json_t *)record);
    json_object_update_missing(line, (json_t *)more);
    json_object_set_new(line, "time", sp_json_time());
    double seconds = json_number_value(json_object_get(line, "seconds"));
    json_object_set_new(line, "seconds", json_real(round(seconds * 1e6) / 1e6));
    json_dumpf(line, records->lines.out, LINE_STYLE);
    fputc('\n', records->lines.out);
    json_decref(line);
}

static uint64_t hash_text(uint64_t hash, const char *text) {
    return sp_hash_mix(hash, text ? sp_hash_bytes(text, strlen(text)) : 0);
}

const char *sp_file_stem(sp_arena *arena, const char *text) {
    char *stem = sp_format(arena, "%.*s", LONGEST_STEM, text);
    for (char *at = stem; *at; at++)
        if (!isalnum((unsigned char)*at) && (*at != '.' || at == stem))
            *at = '_';
    return stem;
}

// The end of the unit for people, and a hash of all that identifies it.
const char *sp_records_name(sp_arena *arena, const sp_records *records) {
    char *folder = getcwd(NULL, 0);
    uint64_t hash = hash_text(hash_text(0, folder), records->function);
    free(folder);
    hash = hash_text(hash_text(hash, records->target), records->opt);
    for (uint32_t i = 0; i < records->identity.count; i++)
        hash = hash_text(hash, records->identity.at[i]);
    const char *unit = basename(sp_json_member(records->header, "unit"));
    return sp_format(arena, "%s_%016" PRIx64 ".jsonl", sp_file_stem(arena, unit), hash);
}

bool sp_records_save(sp_records *records, const char *out, sp_error *error) {
    sp_arena arena = {0};
    char *header = json_dumps(records->header, LINE_STYLE);
    if (!header || fflush(records->lines.out))
        abort();
    const char *folder = sp_format(&arena, "%s/records", out);
    const char *path = sp_format(&arena, "%s/%s", folder, sp_records_name(&arena, records));
    bool saved =
        sp_disk_make_folder(folder, error) &&
        sp_disk_replace(path, sp_format(&arena, "%s\n%s", header, records->lines.text), error);
    free(header);
    sp_arena_free(&arena);
    return saved;
}

void sp_records_free(sp_records *records) {
    if (!records)
        return;
    free(sp_text_close(&records->lines));
    json_decref(records->header);
    free(records);
}
