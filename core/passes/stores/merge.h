// The search that memcombine and memset-merge share: it finds runs of writes that are neighbours in
// memory, and that can all be made where the last of them is.
#ifndef SP_CORE_PASSES_STORES_MERGE_H
#define SP_CORE_PASSES_STORES_MERGE_H

#include "core/passes/run.h"

typedef struct sp_held {
    sp_value *write;
    uint32_t order;    // rises with its place in the block
    bool stands_alone; // no write at a lower offset overlaps it
    sp_piece_facts piece;
} sp_held;

// Writes by rising offset, and what they come to.
typedef struct sp_write_run {
    sp_held *const *members;
    uint32_t count;
    sp_value *last;
    sp_piece_facts piece;
} sp_write_run;

typedef struct sp_merger {
    // Fills in a piece of which `at` is set.
    void (*describe)(const sp_objects *objects, const sp_value *write, sp_piece_facts *piece);
    // Extends `low` by `high`, if the rules allow.
    bool (*join)(const sp_rules *rules, sp_piece_facts *low, const sp_piece_facts *high);
    bool whole_words; // a run's size must be a power of two
    // May leave the run as it is.
    void (*merge)(sp_run *run, const sp_objects *objects, const sp_write_run *writes);
} sp_merger;

void sp_merge_writes(sp_run *run, const sp_objects *objects, const sp_merger *merger);
// Removes all of a run but its last write, which becomes this op at the run's lowest address.
void sp_replace_run(sp_run *run, const sp_write_run *writes, sp_op op, sp_value *value,
                    sp_value *length);

#endif
