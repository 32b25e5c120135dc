// Adds, stores and reads the counts of counts.def.
#include "fuzz/campaign/counts.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "core/base/clock.h"

void sp_counts_add(sp_counts *total, const sp_counts *more) {
#define SP_COUNT(name) total->name += more->name;
#include "fuzz/campaign/counts.def"
#undef SP_COUNT
}

uint64_t *sp_counts_of_harm(sp_counts *counts, sp_harm harm) {
    uint64_t *by_harm[SP_HARMS] = {&counts->refuted_value, &counts->refuted_undefined,
                                   &counts->refuted_race, &counts->refuted_tolerated};
    return by_harm[harm];
}

void sp_counts_to_json(const sp_counts *counts, json_t *object) {
#define SP_COUNT(name) json_object_set_new(object, #name, json_integer((json_int_t)counts->name));
#include "fuzz/campaign/counts.def"
#undef SP_COUNT
}

sp_counts sp_counts_from_json(const json_t *object) {
    sp_counts counts;
#define SP_COUNT(name) counts.name = (uint64_t)json_integer_value(json_object_get(object, #name));
#include "fuzz/campaign/counts.def"
#undef SP_COUNT
    return counts;
}

uint64_t sp_cpu_microseconds(void) {
    return (uint64_t)((sp_read_clock(CLOCK_PROCESS_CPUTIME_ID) + sp_children_seconds()) * 1e6);
}

uint64_t sp_resident_bytes(pid_t pid) {
    char path[32], line[128] = "";
    snprintf(path, sizeof path, "/proc/%d/statm", (int)pid);
    FILE *in = fopen(path, "re");
    const char *second = in && fgets(line, sizeof line, in) ? strchr(line, ' ') : NULL;
    if (in)
        fclose(in);
    return second ? strtoull(second, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}
