// A variable of a cut point that only one side has is of no use. Often the other side is about to
// compute or load the same value, and then that is what the register is said to hold.
#include <string.h>

#include "verify/search/loops.h"

enum { DEEPEST = 4, MOST_OPS = 600, MOST_TRIED = 12 };

typedef struct sight {
    merging *m;
    side side;
    const sp_value *place;
    state *general; // has the cut point's registers, and nothing else of it
} sight;

static bool is_at_hand(const sight *v, const sp_value *op) {
    return sp_e_is_fixed(op) || sp_s_is_live(&v->m->s->guide->shapes[v->side], op, v->place);
}

static bool is_foreseeable(const sight *v, const sp_value *op, uint32_t depth) {
    if (is_at_hand(v, op))
        return true;
    bool is = depth && op->op != SP_OP_PHI && op->op != SP_OP_LANDING && !sp_s_acts(op) &&
              !sp_has_trait(op, SP_TRAPS);
    for (uint32_t i = 0; is && i < op->arg_count; i++)
        is = is_foreseeable(v, op->args[i], depth - 1);
    return is;
}

// Runs what the value is computed from on a scratch state.
static value foresee(const sight *v, state *scratch, const sp_value *op) {
    kernel *k = v->m->k;
    if (!is_at_hand(v, op)) {
        for (uint32_t i = 0; i < op->arg_count; i++)
            if (!foresee(v, scratch, op->args[i]))
                return NULL;
        scratch->at[v->side] = op;
        k->effort = BY_FOLDING;
        if (!sp_k_step(k, scratch, v->side) || scratch->status != OPEN)
            return NULL;
    }
    return sp_k_value(k, scratch, v->side, op);
}

static bool is_plain_load(const sp_value *op) {
    return op->op == SP_OP_LOAD && !op->ordering && !op->unmodelled && !sp_e_is_event(op);
}

static const labels *labels_of(const sight *v, const sp_value *load) {
    step s = sp_k_step_of(v->m->k, v->general, v->side);
    s.op = load;
    return sp_e_labels(&s, NULL);
}

// What the load would give.
static value peek(const sight *v, const state *at, const sp_value *load, const labels *with) {
    kernel *k = v->m->k;
    value pointer = foresee(v, sp_k_copy(k, at), load->args[0]);
    return pointer && pointer->bits->width == k->c.width
               ? sp_k_peek(k, at, TGT, sp_e_region(*pointer, NULL), with, load->type)
               : NULL;
}

static bool is_always(const sight *v, const sp_value *op, const slot *in) {
    merging *m = v->m;
    for (const arrival *a = m->list.at; a < m->list.at + m->list.count; a++) {
        value own = sp_k_bound(a->state, in),
              other = op->op == SP_OP_LOAD ? peek(v, a->state, op, labels_of(v, op))
                                           : foresee(v, sp_k_copy(m->k, a->state), op);
        m->k->effort = m->s->tactic.guessed;
        if (!other ||
            ((v->side == TGT || op->op == SP_OP_LOAD) &&
             !sp_k_refines(m->k, a->state, in->type, own, other)) ||
            ((v->side == SRC || op->op == SP_OP_LOAD) &&
             !sp_k_refines(m->k, a->state, in->type, other, own)))
            return false;
    }
    return true;
}

// Tgt makes after the cut point the load that src has made on each path to it.
static void allow_load(merging *m, const sp_value *load, lane pointer, const labels *with) {
    context *c = &m->k->c;
    m->k->effort = m->s->tactic.guessed;
    sp_s_try_fact(m, sp_t_not(c->t, sp_e_ill_defined(c, pointer)));
    sp_s_try_fact(m, sp_e_aligned(c, pointer.bits, load->align));
    sp_s_try_permit(
        m, (claim){.region = sp_e_region(pointer, sp_e_word(c, load->type->size)), .labels = with});
}

static bool keep_in_cell(const sight *v, const sp_value *load, binding *held) {
    merging *m = v->m;
    value pointer = foresee(v, sp_k_copy(m->k, v->general), load->args[0]);
    if (!pointer)
        return false;
    lane it = *held->value;
    it.bytes = NULL;
    // A cell with tags ends with them, so it has them only if it must.
    const labels *with = labels_of(v, load), *needed = NULL;
    for (const arrival *a = m->list.at; a < m->list.at + m->list.count; a++) {
        value found = peek(v, a->state, load, with);
        if (with && peek(v, a->state, load, NULL)->bits != found->bits)
            needed = with;
        it.mixed |= found->mixed;
        if (it.object)
            it.origins = sp_origins_or(&m->k->c.sets, it.origins, found->origins);
    }
    content bytes = {
        .kind = OF_VALUE, .value = sp_memdup(m->s->arena, &it, sizeof it), .type = load->type};
    SP_PUSH(m->s->arena, m->inv->cells,
            (hole){.region = sp_e_region(*pointer, sp_e_word(&m->k->c, load->type->size)),
                   .content = sp_memdup(m->s->arena, &bytes, sizeof bytes),
                   .labels = needed});
    if (v->side == TGT)
        allow_load(m, load, *pointer, with);
    return true;
}

static bool restate(const sight *v, const sp_value *op, binding *lonely) {
    merging *m = v->m;
    value general = foresee(v, sp_k_copy(m->k, v->general), op), old = lonely->value;
    if (!general)
        return false;
    lane *lanes = sp_memdup(m->s->arena, general, op->type->lane_count * sizeof *lanes);
    for (uint32_t i = 0; i < op->type->lane_count; i++) {
        lanes[i].mixed |= old[i].mixed;
        lanes[i].bytes = NULL;
        if (lanes[i].object)
            lanes[i].origins = sp_origins_or(&m->k->c.sets, lanes[i].origins, old[i].origins);
    }
    for (binding *it = m->inv->bindings.at; it < m->inv->bindings.at + m->inv->bindings.count; it++)
        if (it->value && it->value->bits == old->bits && sp_type_equal(it->slot->type, op->type))
            it->value = lanes;
    return true;
}

static bool uses_variable(const sight *v, const sp_value *op) {
    if (is_at_hand(v, op))
        return sp_k_value(v->m->k, v->general, v->side, op) !=
               sp_k_value(v->m->k, v->m->list.at->state, v->side, op);
    for (uint32_t i = 0; i < op->arg_count; i++)
        if (uses_variable(v, op->args[i]))
            return true;
    return false;
}

static bool tie(merging *m, state *general, binding *lonely, bool only_loads) {
    sight v = {m, !lonely->slot->side, general->at[!lonely->slot->side], general};
    const shape *of = &m->s->guide->shapes[v.side];
    uint32_t first = v.place->block ? of->order[v.place->id] : of->ops.count, tried = 0;
    for (uint32_t i = first; i < of->ops.count && i < first + MOST_OPS && tried < MOST_TRIED; i++) {
        const sp_value *op = of->ops.at[i];
        bool loads = is_plain_load(op);
        if (!sp_type_equal(op->type, lonely->slot->type) || is_at_hand(&v, op) ||
            (loads ? !is_foreseeable(&v, op->args[0], DEEPEST) || (of->partner[op->id] && !m->loop)
                   : only_loads || !is_foreseeable(&v, op, DEEPEST) || !uses_variable(&v, op)))
            continue;
        tried++;
        if (is_always(&v, op, lonely->slot) && (loads ? keep_in_cell : restate)(&v, op, lonely))
            return true;
    }
    return false;
}

// A load that tgt has dropped may find what was there ahead of a loop that writes close by.
static void keep_unwritten(merging *m) {
    state *entered = m->list.at->state;
    sight v = {m, SRC, entered->at[SRC], entered};
    const shape *of = &m->s->guide->shapes[SRC];
    uint32_t first = v.place->block ? of->order[v.place->id] : of->ops.count, tried = 0;
    for (uint32_t i = first; i < of->ops.count && i < first + MOST_OPS && tried < MOST_TRIED; i++) {
        const sp_value *op = of->ops.at[i];
        if (!is_plain_load(op) || of->partner[op->id] || op->type->lane_count != 1 ||
            !is_foreseeable(&v, op->args[0], DEEPEST))
            continue;
        tried++;
        binding held = {.value = peek(&v, entered, op, labels_of(&v, op))};
        bool holds = held.value;
        for (const arrival *a = m->list.at + 1; holds && a < m->list.at + m->list.count; a++) {
            value found = a->stale ? held.value : peek(&v, a->state, op, labels_of(&v, op));
            m->k->effort = m->s->tactic.needed;
            holds = found && sp_k_refines(m->k, a->state, op->type, found, held.value) &&
                    sp_k_refines(m->k, a->state, op->type, held.value, found);
        }
        if (holds)
            keep_in_cell(&v, op, &held);
    }
}

static bool is_in_hole(const invariant *inv, lane variable) {
    for (const hole *it = inv->holes.at; it < inv->holes.at + inv->holes.count; it++)
        for (uint32_t i = 0;
             it->content && it->content->kind == OF_VALUE && i < it->content->type->lane_count; i++)
            if (it->content->value[i].bits == variable.bits)
                return true;
    return false;
}

void sp_s_tie_lonely(merging *m) {
    invariant *inv = m->inv;
    state *general = NULL;
    uint32_t count = m->j.lonely.count, tied = 0;
    m->j.lonely.count = 0;
    if (m->loop && m->s->tactic.facts && m->s->guide->reshaped)
        keep_unwritten(m);
    for (uint32_t i = 0; i < count + m->j.unpaired.count; i++) {
        source from = i < count ? m->j.lonely.at[i] : m->j.unpaired.at[i - count];
        binding *it = inv->bindings.at;
        while (it->slot != from.slot)
            it++;
        if (is_in_hole(inv, it->value[from.lane]))
            continue;
        if (!general) {
            general = sp_k_copy(m->k, m->list.at->state);
            for (const binding *any = inv->bindings.at;
                 any < inv->bindings.at + inv->bindings.count; any++)
                sp_k_bind(m->k, general, any->slot, any->value);
        }
        // What has been put in terms of the other side must stay so.
        bool may_tie = m->s->guide->reshaped && from.slot->type->lane_count == 1 &&
                       !(tied >> !from.slot->side & 1);
        uint32_t cells = inv->cells.count;
        if (may_tie && tie(m, general, it, i >= count))
            tied |= (uint32_t)(cells == inv->cells.count) << from.slot->side;
        else if (i < count)
            m->j.lonely.at[m->j.lonely.count++] = from;
    }
}
