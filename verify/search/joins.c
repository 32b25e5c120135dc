// Makes one state of those that wait at one place. Where tgt keeps in a register what src has in
// memory, or has yet to make a store, each path knows best how the two go together. Such paths are
// joined later, once the difference has passed.
#include "verify/search/walk.h"

enum { MOST_APART = 24, MOST_APART_AT_LOOP = 3 };

bool sp_s_enter(search *s, state *at, const junction *j) {
    s->k->effort = j->cut->sealed.measure || j->cut->sealed.facts.count || j->is_subtle
                       ? s->tactic.needed
                       : s->tactic.guessed;
    sp_s_write_off(s, at);
    return sp_k_enter(s->k, at, j->cut);
}

static junction generalize(search *s, states list) {
    arrivals all = {0};
    for (uint32_t i = 0; i < list.count; i++)
        SP_PUSH(s->arena, all, (arrival){.state = list.at[i]});
    return sp_s_generalize(s, all, NULL, 0);
}

static state *enter_all(search *s, states list, const junction *j) {
    for (uint32_t i = 0; i < list.count; i++)
        if (!sp_s_enter(s, list.at[i], j))
            return sp_s_fail(s), NULL;
    return sp_k_fork(s->k, j->cut->state);
}

state *sp_s_join(search *s, states list) {
    if (list.count == 1)
        return list.at[0];
    junction j = generalize(s, list);
    return enter_all(s, list, &j);
}

static uint64_t hash_of_hole(const record *it) {
    const content *held = &it->content;
    sp_term bits = it->maybe                ? NULL
                   : held->kind == OF_VALUE ? held->value->bits
                   : held->kind == FILLED   ? held->byte->data
                                            : NULL;
    return sp_hash_mix(it->region.address ? it->region.address->id : 0, bits ? bits->id : 0);
}

// Equal for states that are alike in all that the junction would lose.
static uint64_t signature(search *s, const state *at, const junction *j) {
    uint64_t hash = 0;
    for (const source *it = j->lonely.at; it < j->lonely.at + j->lonely.count; it++)
        hash = sp_hash_mix(hash, sp_k_bound(at, it->slot)[it->lane].bits->id);
    for (uint32_t i = 0; i < at->owed.count; i++)
        hash = sp_hash_mix(hash, (uintptr_t)at->owed.at[i]);
    for (const record *it = at->memory[SRC]; it != at->memory[TGT];
         it = (const record *)it->link.older)
        if (s->tactic.parted || !sp_origins_within(it->region.origins, s->k->c.stack))
            hash += hash_of_hole(it);
    return hash;
}

// The constant that the block's branch will test, or 0. Clang leaves a scope so: a phi says where
// to go on, and other values mean something only for one of its constants.
static uint32_t destination(search *s, const state *at, side which) {
    const sp_block *block = at->at[which]->block;
    if (!block || (block->last->op != SP_OP_SWITCH && block->last->op != SP_OP_BRANCH))
        return 0;
    const sp_value *tested = block->last->args[0];
    if (tested->op == SP_OP_CMP && tested->args[1]->op == SP_OP_CONST)
        tested = tested->args[0];
    value known = tested->op == SP_OP_PHI && tested->block == block
                      ? sp_k_value(s->k, at, which, tested)
                      : NULL;
    return known && sp_t_is_const(known->bits) ? known->bits->id : 0;
}

states sp_s_join_alike(search *s, states list) {
    if (list.count == 1)
        return list;
    junction j = generalize(s, list);
    bool at_loop = sp_s_loop_cut_at(s, list.at[0], SRC) || sp_s_loop_cut_at(s, list.at[0], TGT);
    bool parts = (s->guide->reshaped && !s->tactic.blunt) || s->tactic.parted;
    SP_VEC(states *) groups = {0};
    sp_map by_signature = {0};
    for (uint32_t i = 0; i < list.count && parts; i++) {
        uint64_t key = signature(s, list.at[i], &j);
        for (side which = SRC; which <= TGT && !at_loop; which++)
            key = sp_hash_mix(key, destination(s, list.at[i], which));
        void **found = sp_map_slot(s->arena, &by_signature, &key, sizeof key);
        if (!*found)
            SP_PUSH(s->arena, groups, *found = SP_NEW(s->arena, states));
        states *group = *found;
        SP_PUSH(s->arena, *group, list.at[i]);
    }
    states joined = {0};
    if (groups.count <= 1 || groups.count > (at_loop ? MOST_APART_AT_LOOP : MOST_APART)) {
        SP_PUSH(s->arena, joined, enter_all(s, list, &j));
        groups.count = 0;
    }
    for (uint32_t i = 0; i < groups.count; i++)
        SP_PUSH(s->arena, joined, sp_s_join(s, *groups.at[i]));
    return joined;
}
