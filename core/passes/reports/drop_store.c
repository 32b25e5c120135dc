// drop-store: numbers the function's stores, fills and copies from 1, and lists them. As
// `drop-store=N` it deletes the Nth instead. That is wrong unless the store was dead, so it
// measures whether the checker tells the two cases apart.
#include <inttypes.h>

#include "core/base/format.h"
#include "core/ir/accesses.h"
#include "core/passes/run.h"

enum { STORE };
const char *const sp_drop_store_rule_names[] = {"store", NULL};

static void list(sp_run *run, const sp_value *store, uint64_t number) {
    sp_detail detail = {.name = "number", .number = number};
    sp_make_remark(
        run, (sp_remark){.value = store,
                         .text = sp_format(&run->arena, "drop-store=%" PRIu64 " deletes this %s",
                                           number, sp_ops[store->op].name),
                         .detail_count = 1,
                         .details = &detail});
}

void sp_run_drop_store(sp_run *run) {
    uint64_t number = 0;
    SP_EACH_BLOCK(block, run->func) {
        SP_EACH_VALUE(value, block) {
            sp_extent extents[SP_MOST_EXTENTS];
            if (!sp_extents_of(value, extents) || extents->reads)
                continue;
            number++;
            if (run->allowed == UINT64_MAX) {
                list(run, value, number);
            } else if (number == run->allowed) {
                sp_touch(run, value);
                sp_unlink(value);
            }
        }
    }
    sp_rewrote_order(run, STORE);
}
