// Runs an op of one side, or a pair of like ops, and makes their values and memories one.
#include "verify/search/moves.h"

enum { FEW_HOLES = 24 };

static bool same_terms(const sp_type *type, value a, value b) {
    for (uint32_t i = 0; a != b && i < type->lane_count; i++)
        if (a[i].bits != b[i].bits || a[i].poison != b[i].poison || a[i].undef != b[i].undef ||
            a[i].object != b[i].object)
            return false;
    return true;
}

bool sp_s_try_to_equate(search *s, state *at, const sp_value *src, const sp_value *tgt) {
    kernel *k = s->k;
    value a = sp_k_value(k, at, SRC, src), b = sp_k_value(k, at, TGT, tgt);
    if (!a || !b || !sp_type_equal(src->type, tgt->type))
        return false;
    k->effort = s->tactic.guessed;
    return same_terms(src->type, a, b) ||
           (sp_s_may_refine(s, at, src->type, a, b) && sp_k_narrow(k, at, src, b));
}

void sp_s_equate_operands(search *s, state *at) {
    const sp_value *src = at->at[SRC], *tgt = at->at[TGT];
    for (uint32_t i = 0; src->arg_count == tgt->arg_count && i < src->arg_count; i++)
        sp_s_try_to_equate(s, at, src->args[i], tgt->args[i]);
}

const sp_value *sp_s_counterpart_of(const search *s, side which, const sp_value *op) {
    if (op->op == SP_OP_PARAM)
        return s->guide->shapes[!which].func->params.at[op->aux];
    return partner_of(s, which, op) ? partner_of(s, which, op) : s->guide->namesakes[which][op->id];
}

// Src's `freeze` of undef may give anything. Passes take zero.
static void pick_member(search *s, state *at, const sp_value *frozen) {
    value own = sp_k_value(s->k, at, SRC, frozen);
    if (!own || frozen->type->kind != SP_TYPE_INT ||
        !sp_t_is_true(sp_e_ill_defined(&s->k->c, *own)))
        return;
    lane zero = sp_e_defined(&s->k->c, sp_t_const(s->k->c.t, frozen->type->bits, 0));
    sp_k_narrow(s->k, at, frozen, sp_memdup(s->arena, &zero, sizeof zero));
}

// Src may then pick what tgt has frozen. If tgt used the value elsewhere too, that would lose what
// src goes on to require of it.
static bool is_only_frozen(const search *s, const sp_value *frozen) {
    const shape *of = &s->guide->shapes[TGT];
    for (uint32_t i = of->order[frozen->id] + 1; i < of->ops.count; i++)
        for (uint32_t j = 0; j < of->ops.at[i]->arg_count; j++)
            if (of->ops.at[i]->args[j] == frozen->args[0])
                return false;
    return true;
}

bool sp_s_is_thawed(search *s, const state *at) {
    const sp_value *op = at->at[TGT], *own = op->op == SP_OP_FREEZE && !partner_of(s, TGT, op)
                                                 ? sp_s_counterpart_of(s, TGT, op->args[0])
                                                 : NULL;
    return own && at->at[SRC]->op != SP_OP_FREEZE && sp_k_value(s->k, at, SRC, own) &&
           is_only_frozen(s, op);
}

// The value of the last store that a load of src's may meet, where the load's bytes held it before.
static value stored_again(search *s, const state *at, const sp_value *load) {
    enum { MOST_STORES = 3 };
    kernel *k = s->k;
    value pointer = sp_k_value(k, at, SRC, load->args[0]), stored = NULL;
    region from = sp_e_region(*pointer, sp_e_word(&k->c, load->type->size));
    const labels *with = sp_k_labels_of(k, at, from);
    state before = *at;
    k->effort = BY_FOLDING;
    for (int i = 0; i < MOST_STORES; i++) {
        const record *by = sp_k_writer(k, at, before.memory[SRC], from, with);
        if (!by->link.older || by->maybe || by->is_cell || by->region.address == from.address ||
            by->content.kind != OF_VALUE || !sp_type_equal(by->content.type, load->type) ||
            (stored && !same_terms(load->type, stored, by->content.value)))
            return NULL;
        stored = by->content.value;
        before.memory[SRC] = (const record *)by->link.older;
        if (same_terms(load->type, stored, sp_k_peek(k, &before, SRC, from, with, load->type)))
            return stored;
    }
    return NULL;
}

bool sp_s_step_side(search *s, runner *r, side which) {
    s->k->effort = s->tactic.guessed;
    const sp_value *op = r->state->at[which];
    if (forks(op) || op->op == SP_OP_NILCHECK) {
        r->forked[which] =
            r->forked[!which] && r->forked[!which] == partner_of(s, which, op) ? NULL : op;
        r->forked[!which] = r->forked[which] ? r->forked[!which] : NULL;
    }
    r->released.at[which] = NULL;
    r->unaligned += sp_makes_memory(op);
    bool freezes = op->op == SP_OP_FREEZE && !partner_of(s, which, op);
    if (freezes && which == SRC)
        pick_member(s, r->state, op->args[0]);
    if (!sp_k_step(s->k, r->state, which))
        return sp_s_fail(s);
    bool is_dropped = which == SRC && op->op == SP_OP_LOAD && !partner_of(s, SRC, op);
    value kept = is_dropped && s->tactic.guessed && r->state->status == OPEN
                     ? stored_again(s, r->state, op)
                     : NULL;
    s->k->effort = kept ? BY_ANY_QUERY : s->tactic.guessed;
    if (kept)
        sp_k_narrow(s->k, r->state, op, kept);
    const sp_value *thawed =
        freezes && which == TGT ? sp_s_counterpart_of(s, TGT, op->args[0]) : NULL;
    if (thawed && r->state->status == OPEN && !sp_s_try_to_equate(s, r->state, thawed, op) &&
        s->tactic.guessed && is_only_frozen(s, op) && sp_type_equal(thawed->type, op->type)) {
        s->k->effort = BY_SMALL_QUERY;
        sp_k_narrow(s->k, r->state, thawed, sp_k_value(s->k, r->state, TGT, op));
    }
    return true;
}

void sp_s_compute(search *s, runner *r, side which) {
    const shape *other = &s->guide->shapes[!which];
    const sp_value *op = r->state->at[which], *like = s->guide->namesakes[which][op->id],
                   *there = r->state->at[!which];
    if (!sp_s_step_side(s, r, which) || r->state->status != OPEN)
        return;
    if (like && like->block == there->block && other->order[like->id] < other->order[there->id])
        sp_s_try_to_equate(s, r->state, which == SRC ? op : like, which == SRC ? like : op);
    if (op->op != (which == SRC ? SP_OP_SEXT : SP_OP_ZEXT) || !s->tactic.guessed ||
        (like && like->op == op->op))
        return;
    // What cannot be negative is widened with zeros, under a new name.
    value narrow = sp_k_value(s->k, r->state, which, op->args[0]);
    uint32_t key[] = {narrow->bits->id, narrow->poison->id, narrow->undef->id, op->type->bits};
    void **widened = sp_map_slot(s->arena, &s->widenings, key, sizeof key);
    if (which == TGT)
        *widened = (void *)op;
    else if (*widened)
        sp_s_try_to_equate(s, r->state, op, *widened);
}

static void align_soon(search *s, runner *r) {
    const state *at = r->state;
    uint32_t holes =
        at->aligned[SRC] ? at->aligned[SRC]->link.depth - at->aligned[TGT]->link.depth : 0;
    if (holes > FEW_HOLES && r->unaligned < holes)
        return;
    // What both have written is likely to agree, and is easiest to show at once.
    bool both = at->memory[SRC] != at->aligned[SRC] && at->memory[TGT] != at->aligned[TGT];
    s->k->keeps_poison = s->k->c.loses_padding;
    s->k->effort = BY_FOLDING;
    sp_k_align(s->k, r->state);
    if ((both || !holes) && s->tactic.guessed &&
        at->memory[SRC]->link.depth - at->memory[TGT]->link.depth != holes) {
        s->k->effort = s->tactic.guessed < BY_SMALL_QUERY ? s->tactic.guessed : BY_SMALL_QUERY;
        sp_k_align(s->k, r->state);
    }
    s->k->keeps_poison = false;
    r->unaligned = 0;
}

// The latest write that src's load may meet and tgt's memory has not, or NULL.
static const record *hole_met(search *s, const state *at, const sp_value *load, region *from) {
    kernel *k = s->k;
    value pointer = sp_k_value(k, at, SRC, load->args[0]);
    if (!pointer || at->memory[SRC] == at->memory[TGT])
        return NULL;
    *from = sp_e_region(*pointer, sp_e_word(&k->c, load->type->size));
    k->effort = BY_FOLDING;
    const record *writer = sp_k_writer(k, at, at->memory[SRC], *from, NULL);
    return sp_k_descends(at->memory[TGT], writer) ? NULL : writer;
}

// Whether the load may meet a hole, but only at some offset.
static bool is_doubtful(search *s, const state *at, const sp_value *load) {
    region from;
    const record *writer = hole_met(s, at, load, &from);
    int64_t distance;
    return writer && writer->region.object == from.object && writer->region.length &&
           !sp_k_distance(from, writer->region, &distance);
}

// A load that passes all that src has written alone needs no alignment, and an early one can lose
// the proof: where src has stored back an integer, it would take the pointer that tgt has there
// yet.
static bool needs_alignment(search *s, const state *at, const sp_value *op) {
    return at->memory[SRC] != at->memory[TGT] &&
           (op->op != SP_OP_LOAD || !sp_k_descends(at->memory[SRC], at->memory[TGT]) ||
            hole_met(s, at, op, &(region){0}));
}

// Src is about to require its address to be defined. That is best known ahead of comparing it.
static state *with_defined_address(search *s, state *at) {
    kernel *k = s->k;
    value src = sp_k_value(k, at, SRC, at->at[SRC]->args[0]),
          tgt = sp_k_value(k, at, TGT, at->at[TGT]->args[0]);
    sp_term doubt = src && tgt ? sp_e_ill_defined(&k->c, *src) : NULL;
    if (!doubt || !s->guide->reshaped || same_terms(at->at[SRC]->args[0]->type, src, tgt) ||
        sp_k_truth(k, at, doubt))
        return at;
    sp_k_split(k, at, doubt);
    state *undefined = at->next.at[0], *defined = at->next.at[1];
    k->effort = BY_FOLDING;
    if (undefined->status == OPEN)
        sp_k_step(k, undefined, SRC);
    return undefined->status == CLOSED && defined->status == OPEN ? defined : sp_k_fork(k, at);
}

void sp_s_step_pair(search *s, runner *r) {
    const sp_value *src = r->state->at[SRC], *tgt = r->state->at[TGT];
    if (src->op == SP_OP_LOAD || src->op == SP_OP_STORE)
        r->state = with_defined_address(s, r->state);
    state *at = r->state;
    // Tgt's choice is made first, and its local must be alive first.
    // So is its copy, where src's own write would end the type that its read has found.
    bool copies =
        (src->op == SP_OP_MEMCPY || src->op == SP_OP_MEMMOVE) && s->k->c.rules->stores_set_types;
    side first = copies || src->op == SP_OP_LIFE_START ||
                         (src->ordering && src->op == SP_OP_LOAD) ||
                         !sp_has_trait(src, SP_TAKES_MEMORY)
                     ? TGT
                     : SRC;
    if (src->op != SP_OP_LIFE_START && src->op != SP_OP_LIFE_END)
        sp_s_equate_operands(s, at);
    if (src->op == SP_OP_NILCHECK) {
        sp_s_step_side(s, r, SRC);
        return;
    }
    if (needs_alignment(s, at, src))
        align_soon(s, r);
    bool doubts = src->op == SP_OP_LOAD && is_doubtful(s, at, src);
    effort guessed = s->tactic.guessed;
    s->tactic.guessed = doubts ? s->tactic.needed : guessed;
    s->k->parts_holes = doubts;
    bool goes_on = sp_s_step_side(s, r, first) && at->status == OPEN &&
                   sp_s_step_side(s, r, !first) && at->status == OPEN;
    s->tactic.guessed = guessed;
    s->k->parts_holes = false;
    if (!goes_on)
        return;
    // That calls for facts about the offset.
    if (src->type->lane_count && !sp_s_try_to_equate(s, at, src, tgt) && doubts &&
        !s->tactic.facts && !s->tactic.parted && !s->guide->reshaped) {

        sp_k_fail(s->k, src, "it may read bytes that are not shown to be tgt's");
        sp_s_fail(s);
    }
    if (sp_makes_memory(src))
        align_soon(s, r);
}
