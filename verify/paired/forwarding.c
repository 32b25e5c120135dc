// Finds the loads that after has replaced by a value already stored or loaded. Taking such a load
// as that value lets its users be shared, and pointers loaded twice be one base.
#include "verify/paired/product.h"

static bool is_like(const access *earlier, const access *load, const sp_type *type) {
    return same_place(&earlier->span, &load->span) && !sp_is_ordered(earlier->op) &&
           !earlier->op->unmodelled && sp_type_equal(type, load->op->type);
}

// The earlier load must not be poison where the later one is not.
static bool promises_no_more(const sp_value *earlier, const sp_value *later) {
    return (sp_result_attrs(earlier)->flags & SP_ATTR_NOUNDEF) ||
           sp_attrs_imply(sp_result_attrs(later), sp_result_attrs(earlier));
}

static const sp_value *known_value(product *p, const access *load) {
    uint32_t since = sp_pair_unwritten_since(p, BEFORE, load->step, &load->span);
    const access_list *others = &load->span.base->stem->witnesses;
    const sp_value *stored = NULL;
    for (uint32_t i = 0; i < others->count && others->at[i] != load; i++) {
        const access *other = others->at[i];
        const sp_value *op = other->op;
        if (op->op == SP_OP_STORE && other->step + 1 == since &&
            is_like(other, load, op->args[1]->type))
            stored = op->args[1];
        // Of several, the one that after has kept is wanted.
        if (op->op == SP_OP_LOAD && other->step >= since && is_like(other, load, op->type) &&
            is_shared(&p->steps.at[other->step]) && step_dominates(p, other->step, load->step) &&
            op->ordering >= load->op->ordering && promises_no_more(op, load->op))
            return op;
    }
    return stored;
}

static bool is_lone_load(const step *at) {
    return !at->op[AFTER] && at->op[BEFORE]->op == SP_OP_LOAD && at->accesses[BEFORE]->certain;
}

bool sp_pair_forward_loads(product *p) {
    bool found = false;
    for (const step *at = p->steps.at; at < p->steps.at + p->steps.count; at++) {
        if (!is_lone_load(at) || !at->result || (at->link->op[AFTER] && !at->link->split))
            continue;
        const sp_value *known = known_value(p, at->accesses[BEFORE]);
        p->a->same[BEFORE][at->op[BEFORE]->id] = known;
        found |= known != NULL;
    }
    return found;
}

bool sp_pair_forwarding_holds(product *p) {
    for (const step *at = p->steps.at; at < p->steps.at + p->steps.count; at++) {
        if (!is_lone_load(at) || at->result)
            continue;
        const sp_value *known = known_value(p, at->accesses[BEFORE]);
        if (!known || p->node_of[BEFORE][known->id] != p->node_of[BEFORE][at->op[BEFORE]->id])
            return sp_pair_fail(p, at->op[BEFORE], "is gone, and may have read something else");
    }
    return true;
}
