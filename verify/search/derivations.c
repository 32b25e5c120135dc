// A register that is computed from others is best said to be that, and no variable of its own. What
// is known of those others then still tells of it.
#include "verify/search/loops.h"

void sp_s_substitute(merging *m, sp_term variable, sp_term by) {
    for (binding *it = m->inv->bindings.at; it < m->inv->bindings.at + m->inv->bindings.count; it++)
        for (uint32_t i = 0; it->value && i < it->slot->type->lane_count; i++) {
            if (it->value[i].bits != variable && it->value[i].poison != variable)
                continue;
            lane *lanes =
                sp_memdup(m->s->arena, it->value, it->slot->type->lane_count * sizeof *lanes);
            *(lanes[i].bits == variable ? &lanes[i].bits : &lanes[i].poison) = by;
            it->value = lanes;
        }
}

value sp_s_value_at_cut(const merging *m, side which, const sp_value *op) {
    for (uint32_t i = 0; i < m->inv->bindings.count; i++)
        if (m->inv->bindings.at[i].slot == sp_k_register(m->k, which, op))
            return m->inv->bindings.at[i].value;
    return NULL;
}

static bool is_derived(const sp_value *op) {
    return op->type->kind == SP_TYPE_INT && op->args && op->args[0]->type->lane_count == 1 &&
           !op->unmodelled &&
           (op->op == SP_OP_ADD || op->op == SP_OP_SUB || op->op == SP_OP_SHL ||
            op->op == SP_OP_AND || op->op == SP_OP_CMP || op->op == SP_OP_ZEXT ||
            op->op == SP_OP_SEXT || op->op == SP_OP_TRUNC);
}

// In an arrival, or with none at the cut point. NULL where an operand is not at hand.
static sp_term recompute(merging *m, side which, const sp_value *op, const state *at) {
    const state *first = m->list.at->state;
    sp_sym_lane operands[2];
    for (uint32_t i = 0; i < op->arg_count; i++) {
        const sp_value *arg = op->args[i];
        value it = at ? NULL : sp_s_value_at_cut(m, which, arg);
        if (!sp_e_is_fixed(arg) &&
            !sp_s_is_live(&m->s->guide->shapes[which], arg, first->at[which]))
            return NULL;
        it = it ? it : sp_k_value(m->k, at ? at : &m->j.cut->past, which, arg);
        if (!it)
            return NULL;
        operands[i] = sp_sym_defined(&m->k->c.symbolic, it->bits, NULL);
    }
    sp_value plain = *op;
    plain.flags = 0;
    return sp_sym_compute(&m->k->c.symbolic, &plain, operands).bits;
}

// The op's value with its poison and undef: in an arrival, or with none at the cut point.
static value rerun(merging *m, const slot *of, const state *at) {
    state *scratch = sp_k_copy(m->k, at ? at : m->list.at->state);
    for (uint32_t i = 0; !at && i < of->op->arg_count; i++) {
        value general = sp_s_value_at_cut(m, of->side, of->op->args[i]);
        if (general)
            sp_k_bind(m->k, scratch, sp_k_register(m->k, of->side, of->op->args[i]), general);
    }
    scratch->at[of->side] = of->op;
    effort allowed = m->k->effort;
    m->k->effort = BY_FOLDING;
    bool runs = sp_k_step(m->k, scratch, of->side) && scratch->status == OPEN;
    m->k->effort = allowed;
    return runs ? sp_k_value(m->k, scratch, of->side, of->op) : NULL;
}

static bool are_same(lane a, lane b) {
    return a.bits == b.bits && a.poison == b.poison && a.undef == b.undef;
}

// A branch on the register then shows its operands to be defined.
static void derive_whole(merging *m, binding it) {
    if (sp_t_is_false(it.value->poison) && sp_t_is_false(it.value->undef))
        return;
    for (const arrival *a = m->list.at; a < m->list.at + m->list.count; a++) {
        value again = rerun(m, it.slot, a->state);
        if (!again || !are_same(*again, *sp_k_bound(a->state, it.slot)))
            return;
    }
    value general = rerun(m, it.slot, NULL);
    if (!general)
        return;
    lane *kept = sp_memdup(m->s->arena, general, sizeof *general);
    kept->mixed |= it.value->mixed;
    kept->bytes = NULL;
    for (binding *any = m->inv->bindings.at; any < m->inv->bindings.at + m->inv->bindings.count;
         any++)
        if (any->value && any->slot->type->lane_count == 1 && are_same(*any->value, *it.value))
            any->value = kept;
}

void sp_s_derive_registers(merging *m) {
    enum { MOST_REGISTERS = 200 };
    // The oldest are listed last.
    for (uint32_t i = m->inv->bindings.count; m->inv->bindings.count < MOST_REGISTERS && i--;) {
        binding it = m->inv->bindings.at[i];
        const sp_value *op = it.value ? it.slot->op : NULL;
        if (!op || !is_derived(op) || it.value->bits->kind != SP_T_VAR ||
            it.value->bits->id < m->j.cut->first_term)
            continue;
        sp_term general = recompute(m, it.slot->side, op, NULL);
        for (const arrival *a = m->list.at; general && a < m->list.at + m->list.count; a++)
            if (recompute(m, it.slot->side, op, a->state) != sp_k_bound(a->state, it.slot)->bits)
                general = NULL;
        for (uint32_t j = 0; general && j < op->arg_count; j++) {
            value operand = sp_s_value_at_cut(m, it.slot->side, op->args[j]);
            general = operand && operand->bits == it.value->bits ? NULL : general;
        }
        if (!general)
            continue;
        derive_whole(m, it);
        sp_s_substitute(m, it.value->bits, general);
    }
}
