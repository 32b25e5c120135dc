// The graph of states: its first state, the moves of one side, and the check that it is complete.
#include "verify/identity.h"
#include "verify/kernel/kernel.h"

state *sp_k_copy(kernel *k, const state *from) {
    state *made = sp_memdup(k->c.arena, from, sizeof *from);
    made->next = (__typeof__(made->next)){0};
    made->is_cut = made->seen = false;
    made->status = from->status == STUCK ? STUCK : OPEN;
    return made;
}

bool sp_k_reopen(kernel *k, state *at) {
    if (at->is_cut || at->status == STUCK)
        return sp_k_fail(k, NULL, "a move was made from the wrong state");
    at->status = OPEN;
    at->next.count = 0;
    return true;
}

state *sp_k_branch(kernel *k, state *from) {
    state *made = sp_k_copy(k, from);
    SP_PUSH(k->c.arena, from->next, made);
    return made;
}

state *sp_k_fork(kernel *k, state *from) {
    from->next.count = 0;
    state *made = sp_k_branch(k, from);
    from->status = from->status == STUCK ? STUCK : JUSTIFIED;
    return made;
}

void sp_k_go(step *s, outcome to) {
    side which = s->frame->side;
    state *at = s->state;
    const sp_value *last = s->op->block->last;
    const uint32_t *parts = s->frame->finite_parts;
    if (which == SRC && !to.next &&
        parts[last->block->id] != parts[last->block->succs.at[to.edge]->id])
        at->strayed = at->cut;
    at->at[which] = to.next ? to.next : sp_e_take_edge(s, last->block, to.edge);
    at->moved[which] = at->cut;
}

static bool step_one(kernel *k, state *at, side which) {
    if (sp_e_is_event(at->at[which]))
        return sp_k_lone_event(k, at, which);
    step s = sp_k_step_of(k, at, which);
    outcomes all = sp_e_run(&s);
    uint32_t count = 0;
    for (uint32_t i = 0; i < all.count; i++) {
        truth taken = sp_k_truth(k, at, all.at[i].condition);
        if (taken == IS_TRUE) {
            sp_k_go(&s, all.at[i]);
            return true;
        }
        if (taken == UNSURE)
            all.at[count++] = all.at[i];
    }
    if (!all.count)
        sp_k_go(&s, (outcome){.next = sp_e_skip(s.op->next)});
    if (!all.count || at->status == CLOSED)
        return true;
    for (uint32_t i = 0; i < count; i++) {
        step on = sp_k_step_of(k, sp_k_branch(k, at), which);
        if (sp_k_assume(k, on.state, all.at[i].condition))
            sp_k_go(&on, all.at[i]);
        else
            on.state->status = CLOSED;
    }
    at->status = JUSTIFIED;
    return true;
}

// A move that fails half way leaves the state good for nothing, unless src is undefined there.
static bool attempt(kernel *k, state *at, side which, bool (*move)(kernel *, state *, side)) {
    jmp_buf stop;
    if (!sp_k_reopen(k, at))
        return false;
    effort allowed = k->effort;
    k->stop = &stop;
    bool done = setjmp(stop) ? false : move(k, at, which);
    k->stop = NULL;
    k->effort = allowed;
    if (at->status == CLOSED)
        at->next.count = 0;
    else if (!done)
        at->status = STUCK;
    // All that is left to show of it is that no run gets there.
    if (at->status == STUCK && k->transcript && !k->transcript->unshown) {
        k->transcript->unshown = sp_t_bool(k->c.t, false);
        k->transcript->stuck = *at;
    }
    return at->status != STUCK;
}

bool sp_k_step(kernel *k, state *at, side which) {
    return attempt(k, at, which, step_one);
}

static bool step_both(kernel *k, state *at, side unused) {
    (void)unused;
    return sp_k_both_events(k, at);
}

bool sp_k_meet(kernel *k, state *at) {
    return attempt(k, at, SRC, step_both);
}

static bool step_across(kernel *k, state *at, side unused) {
    (void)unused;
    return sp_k_crossed_events(k, at);
}

bool sp_k_cross(kernel *k, state *at) {
    return attempt(k, at, SRC, step_across);
}

bool sp_k_narrow(kernel *k, state *at, const sp_value *src, value narrow) {
    if (src->id >= k->frames[SRC].func->value_limit || sp_e_is_fixed(src))
        return false;
    value wide = sp_k_value(k, at, SRC, src);
    if (!wide || !sp_k_refines(k, at, src->type, wide, narrow) || !sp_k_reopen(k, at))
        return false;
    for (uint32_t i = 0; i < src->type->lane_count; i++) {
        if (!wide[i].object || sp_origins_within(wide[i].origins, narrow[i].origins))
            continue;
        lane *lanes = sp_memdup(k->c.arena, narrow, src->type->lane_count * sizeof *narrow);
        lanes[i].origins = sp_origins_or(&k->c.sets, wide[i].origins, narrow[i].origins);
        narrow = lanes;
    }
    sp_k_bind(k, at, sp_k_register(k, SRC, src), narrow);
    return true;
}

bool sp_k_learn(kernel *k, state *at, sp_term fact) {
    if (fact->width != SP_BOOL || !(sp_t_is_false(fact) ? sp_k_ask : sp_k_holds)(k, at, fact) ||
        !sp_k_reopen(k, at))
        return false;
    if (!sp_k_assume(k, at, fact))
        at->status = CLOSED;
    return true;
}

void sp_k_split(kernel *k, state *at, sp_term condition) {
    if (condition->width != SP_BOOL || !sp_k_reopen(k, at))
        return;
    for (int i = 0; i < 2; i++) {
        state *on = sp_k_branch(k, at);
        if (!sp_k_assume(k, on, i ? sp_t_not(k->c.t, condition) : condition))
            on->status = CLOSED;
    }
    at->status = JUSTIFIED;
}

bool sp_k_settle(kernel *k, state *at) {
    debts owed = at->owed;
    const debt **left = owed.count ? SP_NEW_ARRAY(k->c.arena, const debt *, owed.count) : NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < owed.count; i++) {
        const debt *it = owed.at[i];
        if (!(it->claim ? sp_k_permitted(k, at, it->claim, it->since)
                        : sp_k_holds(k, at, it->condition)))
            left[count++] = it;
    }
    sp_k_set_debts(at, (debts){count, left});
    return !count || sp_k_fail(k, left[0]->op,
                               !left[0]->claim ? "it is not shown to be defined"
                               : left[0]->claim->labels
                                   ? "src makes no access of the same bytes with such alias tags"
                                   : "it is not shown that those bytes may be accessed");
}

static bool name_scopes(kernel *k, const correspondence *names) {
    sp_arena *arena = k->c.arena;
    sp_map taken = {0};
    for (const scope_pair *it = names->scopes.at; it < names->scopes.at + names->scopes.count;
         it++) {
        void **name =
            sp_map_slot(arena, &k->frames[TGT].scope_names, &it->tgt.id, sizeof it->tgt.id);
        if (*name || sp_map_get(&taken, &it->src.id, sizeof it->src.id))
            return false;
        *name = sp_memdup(arena, &it->src, sizeof it->src);
        *sp_map_slot(arena, &taken, &it->src.id, sizeof it->src.id) = k;
        // Domains must correspond one to one too.
        uint64_t keys[] = {it->tgt.domain, UINT64_C(1) << 32 | it->src.domain};
        for (int i = 0; i < 2; i++) {
            void **first = sp_map_slot(arena, &taken, &keys[i], sizeof *keys);
            const scope_pair *other = *first = *first ? *first : (void *)it;
            if (other->tgt.domain != it->tgt.domain || other->src.domain != it->src.domain)
                return false;
        }
    }
    return true;
}

static bool enter_both(kernel *k, state *at, side unused) {
    (void)unused;
    for (side which = SRC; which <= TGT; which++) {
        step s = sp_k_step_of(k, at, which);
        sp_e_enter(&s, k->inputs);
    }
    for (const origin *it = k->c.origins.at; it < k->c.origins.at + k->c.origins.count; it++)
        if (it->pointer && !k->c.null_may_be_valid)
            sp_k_assume_required(k, at,
                                 sp_t_and(k->c.t, sp_t_nonzero(k->c.t, it->pointer->bits),
                                          sp_t_nonzero(k->c.t, it->pointer->object)));
    for (const origin *it = k->c.origins.at; it < k->c.origins.at + k->c.origins.count; it++)
        if (it->pointer && it->size)
            sp_k_permit(k, at,
                        (claim){.region = sp_e_region(*it->pointer, it->size), .lasting = true});
    return true;
}

state *sp_k_begin(kernel *k, const sp_func *src, const sp_func *tgt, const correspondence *names) {
    context *c = &k->c;
    c->t = &k->terms;
    c->arena = &k->terms.arena;
    k->frames[SRC] = (frame){.side = SRC, .func = src};
    k->frames[TGT] = (frame){.side = TGT, .func = tgt};
    const char *unmodelled =
        sp_changed_global(src, tgt) ? "a global has changed" : sp_unmodelled_change(src, tgt);
    if (unmodelled)
        return sp_k_fail(k, NULL, unmodelled), NULL;
    sp_k_fail(k, NULL, "the two functions' names do not correspond");
    if (!name_scopes(k, names) ||
        !sp_e_begin(c, k->frames, names->locals.at, names->locals.count, &k->inputs))
        return NULL;
    if (sp_e_interface(c, src) != sp_e_interface(c, tgt))
        return sp_k_fail(k, NULL, "the function is called in another way"), NULL;
    const sp_type *token_type = sp_type_scalar(c->arena, SP_TYPE_INT, TOKEN_BITS, 0);
    k->thrown.type = token_type;
    k->choice_type = sp_type_vector(c->arena, token_type, 2);
    k->life_type = sp_type_scalar(c->arena, SP_TYPE_INT, LIFE_BITS, 0);
    for (life_stage stage = DEAD; stage < LIFE_STAGES; stage++)
        k->stages[stage] = sp_e_defined(c, sp_t_const(c->t, LIFE_BITS, stage));
    const record *memory = sp_k_push(k, NULL, (record){0});
    const origins *outside = c->origins.at[OUTSIDE].alone;
    state *first = sp_k_copy(
        k, &(state){.memory = {memory, memory}, .escapes = {outside, outside, c->none, c->none}});
    for (side which = SRC; which <= TGT; which++) {
        k->registers[which] = SP_NEW_ARRAY(c->arena, slot, k->frames[which].func->value_limit);
        k->lives[which] = SP_NEW_ARRAY(c->arena, slot, c->origins.count);
        first->at[which] = sp_e_skip(k->frames[which].func->blocks.at[0]->first);
    }
    return attempt(k, first, SRC, enter_both) ? k->first = first : NULL;
}

void sp_k_free(kernel *k) {
    sp_arena_free(&k->c.sets.arena);
    sp_terms_free(&k->terms);
}

bool sp_k_proved(kernel *k) {
    SP_VEC(state *) reached = {0};
    bool complete = k->first;
    if (complete)
        SP_PUSH(k->c.arena, reached, k->first);
    for (uint32_t i = 0; complete && i < reached.count; i++) {
        state *at = reached.at[i];
        complete = at->status == CLOSED || at->status == JUSTIFIED;
        for (uint32_t j = 0; at->status == JUSTIFIED && j < at->next.count; j++) {
            if (!at->next.at[j]->seen)
                SP_PUSH(k->c.arena, reached, at->next.at[j]);
            at->next.at[j]->seen = true;
        }
    }
    for (uint32_t i = 0; i < reached.count; i++)
        reached.at[i]->seen = false;
    return complete;
}
