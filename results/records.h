// The records that a run of checks leaves in DIR/records, for `report`. docs/builds.md gives the
// format. Each unit, such as one compiled source, has one file, which its next run replaces.
#ifndef SP_RESULTS_RECORDS_H
#define SP_RESULTS_RECORDS_H

#include "bridge/system/disk.h"
#include "core/base/error.h"
#include "core/base/format.h"
#include "core/base/stream.h"

enum { SP_RECORDS_FORMAT = 1 };

typedef struct sp_records {
    json_t *header;    // the caller may add members
    sp_words identity; // what tells this unit from the others that are checked from this folder
    const char *function, *target, *opt; // likewise; each may be NULL
    sp_text_stream lines;
} sp_records;

// The unit is the command's operands, until the caller changes `identity` and the header's "unit".
sp_records *sp_records_new(const char *command, sp_words operands);
// Adds the time. `more`, which may be NULL, has members that count where the record lacks them.
void sp_records_add(sp_records *records, const json_t *record, const json_t *more);
// The name of the unit's file in DIR/records.
const char *sp_records_name(sp_arena *arena, const sp_records *records);
bool sp_records_save(sp_records *records, const char *out, sp_error *error);
// NULL is ignored.
void sp_records_free(sp_records *records);

// Seconds since 1970, to the millisecond.
json_t *sp_json_time(void);
// The start of any text, as part of the name of a file.
const char *sp_file_stem(sp_arena *arena, const char *text);

#endif
