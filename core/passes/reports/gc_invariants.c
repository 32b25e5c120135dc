// gc-invariants: the collector finds pointers in memory only if they are tracked ones. So it is a
// fault to store a derived or a callee-rooted pointer, unless it is one of the function's own
// arguments, whose caller keeps it alive. It is also one to store through a callee-rooted pointer.
#include "core/ir/accesses.h"
#include "core/ir/spaces.h"
#include "core/passes/run.h"

enum { STORES_DERIVED, STORES_CALLEE_ROOTED, THROUGH_CALLEE_ROOTED };
const char *const sp_gc_invariants_rule_names[] = {"stores-derived", "stores-callee-rooted",
                                                   "through-callee-rooted", NULL};

static bool holds_pointer_in(const sp_type *type, uint32_t space) {
    for (uint32_t i = 0; i < type->lane_count; i++)
        if (type->lanes[i].type->kind == SP_TYPE_PTR && type->lanes[i].type->space == space)
            return true;
    return false;
}

static void report(sp_run *run, const sp_value *write, uint32_t rule) {
    static const char *const texts[] = {"it stores a derived pointer",
                                        "it stores a callee-rooted pointer",
                                        "it stores through a callee-rooted pointer"};
    sp_make_remark(run, (sp_remark){.rule_index = rule, .value = write, .text = texts[rule]});
}

static void examine(sp_run *run, const sp_value *write, const sp_extent *extent) {
    const sp_value *stored = write->args[sp_plain_op(write->op) == SP_OP_CMPXCHG ? 2 : 1];
    if (!extent->length && sp_uncopied(stored)->op != SP_OP_PARAM) {
        if (holds_pointer_in(stored->type, SP_SPACE_DERIVED))
            report(run, write, STORES_DERIVED);
        if (holds_pointer_in(stored->type, SP_SPACE_CALLEE_ROOTED))
            report(run, write, STORES_CALLEE_ROOTED);
    }
    if (write->args[0]->type->space == SP_SPACE_CALLEE_ROOTED)
        report(run, write, THROUGH_CALLEE_ROOTED);
}

void sp_run_gc_invariants(sp_run *run) {
    SP_EACH_BLOCK(block, run->func) {
        SP_EACH_VALUE(value, block) {
            sp_extent extents[SP_MOST_EXTENTS];
            if (sp_extents_of(value, extents) && extents->writes)
                examine(run, value, extents);
        }
    }
}
