// memcombine widens a load where it stands, which may be ahead of the loads that it replaces. That
// is safe where the bytes are known to exist, and Go knows more of that than its SSA says.
//
// A pointer's type tells of the bytes that it points to, and we pass that on. Which length belongs
// to which pointer is lost by now. So for a slice, a run that faults counts only where a later
// load had a bounds check of its own that the wide load is now ahead of.
#include <stdlib.h>

#include "bridge/go/importer.h"

static int64_t loaded_size(const sp_go_value *value) {
    bool is_plain = value && value->live && sp_go_is(value, "Load") && !value->is_tuple &&
                    value->args.count == 2 && value->shapes.at[0].kind == 'i';
    return is_plain ? value->shapes.at[0].size : 0;
}

static bool type_holds(const sp_go_value *pointer, int64_t size) {
    for (uint64_t offset = 0; !pointer->is_tuple; pointer = pointer->args.at[0]) {
        sp_go_shape shape = pointer->shapes.at[0];
        if (shape.kind == 'p' && shape.size >= size && offset <= (uint64_t)(shape.size - size))
            return true;
        if (!pointer->args.count || !(sp_go_is(pointer, "OffPtr") || sp_go_is(pointer, "NilCheck")))
            break;
        offset += (uint64_t)pointer->aux_int;
    }
    return false;
}

static bool is_integer_constant(const sp_go_value *value) {
    return sp_go_is(value, "Const64") || sp_go_is(value, "Const32");
}

static bool is_made_from(const sp_go_value *value, const sp_go_value *part, int depth) {
    for (uint32_t i = 0; depth && value != part && i < sp_go_operand_count(value); i++)
        if (!sp_go_is(value, "Phi") && is_made_from(value->args.at[i], part, depth - 1))
            return true;
    return value == part;
}

static bool indexes(const sp_go_value *index, const sp_go_value *load) {
    const sp_go_value *address = load->args.at[0];
    if (!is_integer_constant(index))
        return is_made_from(address, index, 3);
    int64_t size = loaded_size(load);
    return size && sp_go_is(address, "OffPtr") && address->aux_int / size == index->aux_int;
}

// Whether a bounds check of the load's own index lies on the one way from `start` to it.
static bool is_checked_after(const sp_go_block *start, const sp_go_value *load) {
    for (const sp_go_block *at = load->block; at != start && at->preds.count == 1;) {
        at = at->preds.at[0];
        for (uint32_t i = 0; i < at->succs.count; i++) {
            const sp_go_values *steps = &at->succs.at[i].to->order;
            const sp_go_value *panic = steps->count ? steps->at[0] : NULL;
            if (panic && sp_go_is(panic, "PanicBounds") && indexes(panic->args.at[0], load))
                return true;
        }
    }
    return false;
}

int64_t sp_go_safe_widening(importer *m, const sp_go_value *load) {
    const sp_go_side *before = &m->pair->sides[SP_GO_BEFORE], *after = &m->pair->sides[SP_GO_AFTER];
    int64_t size = loaded_size(sp_go_value_at(after, load->id));
    if (!loaded_size(load) || size <= loaded_size(load))
        return 0;
    bool passes_others = false, passes_check = false;
    EACH_LIVE(other, before) {
        if (loaded_size(other) && other->block != load->block &&
            other->args.at[1] == load->args.at[1] &&
            !loaded_size(sp_go_value_at(after, other->id))) {
            passes_others = true;
            passes_check |= is_checked_after(load->block, other);
        }
    }
    if (passes_others && type_holds(load->args.at[0], size))
        return size;
    m->passes_check |= passes_check;
    if (passes_others && !passes_check)
        m->doubt = sp_format(m->arena,
                             "v%u is widened ahead of a branch, which is safe only if its slice "
                             "is known to be long enough",
                             load->id);
    return 0;
}
