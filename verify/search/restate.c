// A cut point with one arrival says the same state in other words.
#include "verify/search/loops.h"

void sp_s_keep_holes(sp_arena *arena, invariant *inv, const state *at, sp_term object, bool own) {
    SP_VEC(const record *) list = {0};
    for (const record *it = at->memory[SRC]; it != at->memory[TGT];
         it = (const record *)it->link.older)
        if ((object && it->region.object == object) == own)
            SP_PUSH(arena, list, it);
    while (list.count) {
        const record *it = list.at[--list.count];
        SP_PUSH(arena, inv->holes,
                (hole){it->region, it->maybe ? NULL : &it->content, it->labels, it->since});
    }
}

cut *sp_s_cut_at(search *s, state *at, sp_term object) {
    s->k->effort = BY_FOLDING;
    sp_k_align(s->k, at);
    cut *made = sp_k_open_cut(s->k, at);
    made->invariant = (invariant){.escapes = at->escapes,
                                  .owed = at->owed,
                                  .moved = {at->moved[SRC], at->moved[TGT]},
                                  .strayed = at->strayed};
    sp_s_keep_holes(s->arena, &made->invariant, at, object, false);
    return made;
}

state *sp_s_forget_doubts(search *s, state *at) {
    enum { RECENT = 2000 };
    kernel *k = s->k;
    cut *made = sp_s_cut_at(s, at, NULL);
    uint32_t mark = ++k->marks, seen = 0;
    for (const entry *e = at->history; e && seen++ < RECENT; e = (const entry *)e->link.older) {
        slot *in = e->slot;
        if (e->kind != BINDING || in->mark == mark)
            continue;
        in->mark = mark;
        if (!e->value || !in->op || in->type->lane_count != 1 ||
            !sp_s_is_live(&s->guide->shapes[in->side], in->op, at->at[in->side]))
            continue;
        sp_term doubt = sp_e_ill_defined(&k->c, *e->value);
        if (sp_t_is_const(doubt) || sp_k_truth(k, at, doubt) != IS_FALSE)
            continue;
        lane plain = sp_e_pointer(&k->c, e->value->bits, e->value->object, e->value->origins);
        plain.mixed = e->value->mixed;
        SP_PUSH(s->arena, made->invariant.bindings,
                (binding){in, sp_memdup(s->arena, &plain, sizeof plain)});
    }
    state *general = made->invariant.bindings.count ? sp_k_seal(k, made) : NULL;
    k->effort = BY_SMALL_QUERY;
    return general && sp_k_enter(k, at, made) ? sp_k_fork(k, general) : at;
}
