// store-checks: puts a `boundscheck` of exactly the bytes of each access ahead of it, so that an
// access out of bounds panics where it was undefined. A copy gets two, and a masked access one that
// takes its mask. No check is added twice.
#include "core/ir/accesses.h"
#include "core/passes/run.h"

enum { CHECK_ACCESS };
const char *const sp_store_checks_rule_names[] = {"check-access", NULL};

static void add_check(sp_value *access, const sp_extent *extent) {
    sp_place place = sp_ahead_of(access);
    sp_value *pointer = access->args[extent->operand];
    sp_value *size = extent->length ? extent->length : sp_emit_offset(place, pointer, extent->size);
    sp_emit(place, SP_OP_BOUNDSCHECK, &sp_void_type, extent->mask ? 3 : 2,
            (sp_value *[]){pointer, size, extent->mask});
}

void sp_run_store_checks(sp_run *run) {
    run->leaves = sp_checks_every_access;
    SP_EACH_BLOCK(block, run->func) {
        SP_EACH_VALUE(access, block) {
            sp_extent extents[SP_MOST_EXTENTS];
            uint32_t count = sp_can_be_checked(access) ? sp_extents_of(access, extents) : 0;
            for (uint32_t i = 0; i < count; i++) {
                if (sp_is_checked(access, &extents[i]))
                    continue;
                sp_touch(run, access);
                add_check(access, &extents[i]);
            }
        }
    }
    sp_rewrote_order(run, CHECK_ACCESS);
}
