// Adds, stores and reads the counts of counts.def.
#include "results/counts.h"

#include <time.h>

void sp_counts_add(sp_counts *total, const sp_counts *more) {
#define SP_COUNT(name) total->name += more->name;
#include "results/counts.def"
#undef SP_COUNT
}

uint64_t *sp_counts_of_harm(sp_counts *counts, sp_harm harm) {
    uint64_t *by_harm[SP_HARMS] = {&counts->refuted_value, &counts->refuted_undefined,
                                   &counts->refuted_race, &counts->refuted_tolerated};
    return by_harm[harm];
}

void sp_counts_to_json(const sp_counts *counts, json_t *object) {
#define SP_COUNT(name) json_object_set_new(object, #name, json_integer((json_int_t)counts->name));
#include "results/counts.def"
#undef SP_COUNT
}

sp_counts sp_counts_from_json(const json_t *object) {
    sp_counts counts;
#define SP_COUNT(name) counts.name = (uint64_t)json_integer_value(json_object_get(object, #name));
#include "results/counts.def"
#undef SP_COUNT
    return counts;
}
