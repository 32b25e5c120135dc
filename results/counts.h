// A campaign's counts.
#ifndef SP_RESULTS_COUNTS_H
#define SP_RESULTS_COUNTS_H

#include <jansson.h>
#include <stdint.h>

#include "core/ir/harm.h"

typedef struct sp_counts {
#define SP_COUNT(name) uint64_t name;
#include "results/counts.def"
#undef SP_COUNT
} sp_counts;

void sp_counts_add(sp_counts *total, const sp_counts *more);
// The count of refutations with this harm.
uint64_t *sp_counts_of_harm(sp_counts *counts, sp_harm harm);
// Sets a member of `object` for each count.
void sp_counts_to_json(const sp_counts *counts, json_t *object);
// A missing member counts zero.
sp_counts sp_counts_from_json(const json_t *object);

#endif
