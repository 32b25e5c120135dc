// A vectorized loop keeps a sum in the lanes of its phis, where src has one number.
#include "verify/search/loops.h"

static bool reassociates(const sp_value *op) {
    return op->op == SP_OP_ADD || op->op == SP_OP_MUL || op->op == SP_OP_AND ||
           op->op == SP_OP_OR || op->op == SP_OP_XOR ||
           (op->op >= SP_OP_UMIN && op->op <= SP_OP_SMAX);
}

// The op that gives the phi its value for the next turn, if that may be regrouped.
static const sp_value *update_of(const sp_value *phi) {
    for (uint32_t i = 0; phi && phi->op == SP_OP_PHI && i < phi->arg_count; i++)
        if (reassociates(phi->args[i]) &&
            (phi->args[i]->args[0] == phi || phi->args[i]->args[1] == phi))
            return phi->args[i];
    return NULL;
}

static bool is_part(const binding *it, const sp_value *update, uint32_t chosen, const merging *m) {
    const sp_value *own = it->value ? update_of(it->slot->op) : NULL;
    uint32_t before = 0;
    if (!own || it->slot->side != TGT || own->op != update->op ||
        own->type->kind != SP_TYPE_VECTOR || !sp_type_equal(own->type->element, update->type) ||
        it->slot->op->block != m->list.at->state->at[TGT]->block)
        return false;
    // The phis that interleaving has made of one follow each other.
    for (const sp_value *phi = it->slot->op->prev; phi; phi = phi->prev)
        before += phi->type->kind == SP_TYPE_VECTOR && update_of(phi);
    return before < 32 && chosen >> before & 1;
}

// Of the phis that `chosen` has a bit for: in an arrival, or with none at the cut point.
static value total(merging *m, const sp_value *update, uint32_t chosen, const state *at) {
    sp_value plain = *update;
    step s = sp_k_step_of(m->k, sp_k_copy(m->k, m->list.at->state), SRC);
    s.op = &plain;
    plain.flags = 0;
    value all = NULL;
    for (const binding *it = m->inv->bindings.at; it < m->inv->bindings.at + m->inv->bindings.count;
         it++) {
        value lanes = !is_part(it, update, chosen, m) ? NULL
                      : at                            ? sp_k_bound(at, it->slot)
                                                      : it->value;
        for (uint32_t i = 0; lanes && i < it->slot->type->lane_count; i++)
            all = all ? sp_e_compute(&s, (value[]){all, &lanes[i]}) : &lanes[i];
    }
    return all;
}

static bool tie(merging *m, binding *sum, const sp_value *update, uint32_t chosen) {
    for (const arrival *a = m->list.at; a < m->list.at + m->list.count; a++) {
        value all = total(m, update, chosen, a->state);
        m->k->effort = BY_LOCAL_QUERY;
        if (!all || sp_k_bound(a->state, sum->slot)->bits != all->bits ||
            !sp_k_refines(m->k, a->state, update->type, sp_k_bound(a->state, sum->slot), all))
            return false;
    }
    lane *general = sp_memdup(m->s->arena, total(m, update, chosen, NULL), sizeof *general);
    general->mixed |= sum->value->mixed;
    sum->value = general;
    return true;
}

void sp_s_tie_reductions(merging *m) {
    enum { MOST_PHIS = 8 };
    for (binding *it = m->inv->bindings.at; it < m->inv->bindings.at + m->inv->bindings.count;
         it++) {
        const sp_value *update =
            it->value && it->slot->side == SRC ? update_of(it->slot->op) : NULL;
        int64_t stride;
        bool is_open = update && update->type->kind == SP_TYPE_INT &&
                       !sp_s_stride(sp_s_loop_of(m->s->guide, SRC, update), it->slot->op, &stride);
        for (uint32_t count = 1; is_open && count <= MOST_PHIS / 2; count *= 2)
            for (uint32_t first = 0; is_open && first < MOST_PHIS; first++)
                is_open = !tie(m, it, update, ((1U << count) - 1) << first);
    }
}
