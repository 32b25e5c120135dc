// The core language's statements. What src requires is assumed, and what tgt requires is owed.
#include "verify/kernel/kernel.h"

step sp_k_step_of(kernel *k, state *at, side which) {
    return (step){&k->frames[which], &k->c, k->c.t, at->at[which], &at->escapes, at, k};
}

_Noreturn void sp_c_stop(step *s, const char *why) {
    sp_k_fail(s->kernel, s->op, why);
    longjmp(*s->kernel->stop, 1);
}

value sp_c_get(step *s, const sp_value *op) {
    value found = sp_k_value(s->kernel, s->state, s->frame->side, op);
    if (!found)
        sp_c_stop(s, "a value that it uses was lost where paths meet");
    return found;
}

void sp_c_set(step *s, const sp_value *op, value result) {
    sp_k_bind(s->kernel, s->state, sp_k_register(s->kernel, s->frame->side, op), result);
}

sp_term sp_c_thrown(step *s) {
    value token = sp_k_bound(s->state, &s->kernel->thrown);
    return token ? token->bits : NULL;
}

sp_term sp_c_stretch(step *s) {
    return sp_t_const(s->t, TOKEN_BITS, s->state->cut);
}

static sp_term life_of(step *s, side which, uint32_t index) {
    value life = sp_k_bound(s->state, &s->kernel->lives[which][index]);
    return life ? life->bits : sp_t_var(s->t, "life", LIFE_BITS);
}

static bool is_surely(step *s, sp_term life, life_stage stage) {
    return sp_k_truth(s->kernel, s->state, sp_t_eq(s->t, life, s->kernel->stages[stage].bits)) ==
           IS_TRUE;
}

static void set_life(step *s, side which, uint32_t index, life_stage stage) {
    slot *in = &s->kernel->lives[which][index];
    in->type = s->kernel->life_type;
    sp_k_bind(s->kernel, s->state, in, &s->kernel->stages[stage]);
}

sp_term sp_c_alive(step *s, uint32_t index) {
    return sp_t_ne(s->t, life_of(s, s->frame->side, index), s->kernel->stages[DEAD].bits);
}

// A local that both sides have is alive in tgt whenever it is in src. So src can have tgt's
// addresses, and tgt may use whatever src does. Two lives of src's may be one of tgt's only where
// no type tag can tell.
void sp_c_set_alive(step *s, uint32_t index, bool now) {
    side which = s->frame->side == SRC ? SRC : TGT, opposite = which == SRC ? TGT : SRC;
    const origin *it = &s->c->origins.at[index];
    bool is_shared = it->local[SRC] && it->local[TGT],
         has_begun = s->kernel->lives[opposite][index].newest;
    if (is_shared && has_begun && now == (which == SRC)) {
        sp_term other = life_of(s, opposite, index);
        if (now ? !is_surely(s, other, NEWBORN) &&
                      (s->kernel->frames[TGT].has_types || !is_surely(s, other, ALIVE))
                : !is_surely(s, other, DEAD))
            sp_c_stop(s, "a local may be dead in tgt while it is alive in src");
        if (now)
            set_life(s, TGT, index, ALIVE);
    }
    bool is_awaited = is_shared && which == TGT && s->kernel->frames[TGT].has_types;
    set_life(s, which, index, !now ? DEAD : is_awaited ? NEWBORN : ALIVE);
}

void sp_k_set_debts(state *at, debts owed) {
    at->owed = owed;
    at->owes_tags = false;
    for (const debt *const *it = owed.at; it < owed.at + owed.count; it++)
        at->owes_tags |= (*it)->claim && (*it)->claim->labels && (*it)->op->op != SP_OP_LOAD &&
                         ((*it)->claim->right != MAY_READ || !(*it)->op->block ||
                          !sp_properties_of((*it)->op->block->func->module)->stores_set_types);
}

static void owe(step *s, debt added) {
    const debts *owed = &s->state->owed;
    const debt **list = SP_NEW_ARRAY(s->c->arena, const debt *, owed->count + 1);
    for (uint32_t i = 0; i < owed->count; i++)
        list[i] = owed->at[i];
    added.op = s->op;
    added.age = s->t->count;
    added.since = s->state->barriers;
    list[owed->count] = sp_memdup(s->c->arena, &added, sizeof added);
    sp_k_set_debts(s->state, (debts){owed->count + 1, list});
}

void sp_c_require(step *s, sp_term condition) {
    if (sp_t_is_true(condition))
        return;
    if (s->frame->side == SRC)
        sp_c_know(s, condition);
    else if (s->kernel->transcript || sp_k_truth(s->kernel, s->state, condition) != IS_TRUE)
        owe(s, (debt){.condition = condition});
}

void sp_c_know(step *s, sp_term fact) {
    if (!sp_k_assume_required(s->kernel, s->state, fact))
        s->state->status = CLOSED;
}

void sp_c_claim(step *s, claim claimed) {
    kernel *k = s->kernel;
    if (s->frame->side == SRC) {
        sp_k_permit(k, s->state, claimed);
        return;
    }
    effort allowed = k->effort;
    k->effort = BY_FOLDING;
    if (!sp_k_permitted(k, s->state, &claimed, s->state->barriers))
        owe(s, (debt){.claim = sp_memdup(s->c->arena, &claimed, sizeof claimed)});
    k->effort = allowed;
}

void sp_c_grant(step *s, claim granted) {
    sp_k_permit(s->kernel, s->state, granted);
}

// Each of tgt's choices is new. Src may make whichever it likes, so it makes the latest one of the
// same key, or else one that tgt may go on to make.
sp_term sp_c_choose(step *s, sp_term key) {
    kernel *k = s->kernel;
    void **found = sp_map_slot(s->c->arena, &k->choices, &key->id, sizeof key->id);
    slot *in = *found
                   ? *found
                   : (*found = sp_memdup(s->c->arena, &(slot){.type = k->choice_type}, sizeof *in));
    value last = sp_k_bound(s->state, in);
    bool is_tgt = s->frame->side == TGT;
    if (last && !is_tgt)
        return last[0].bits;
    lane made[] = {last && sp_t_is_false(last[1].bits)
                       ? last[0]
                       : sp_e_defined(s->c, sp_t_var(s->t, "choice", TOKEN_BITS)),
                   sp_e_defined(s->c, sp_t_const(s->t, TOKEN_BITS, is_tgt))};
    sp_k_bind(k, s->state, in, sp_memdup(s->c->arena, made, sizeof made));
    return made[0].bits;
}

void sp_c_barrier(step *s, const origins *of, uint64_t kinds, const labels *scopes) {
    if (!kinds)
        return;
    barrier *made = sp_memdup(
        s->c->arena, &(barrier){.origins = of, .kinds = kinds, .scopes = scopes}, sizeof *made);
    const barrier *older = s->state->barriers;
    sp_k_link(&made->link, (const link *)older);
    made->spanned = kinds;
    if (older && made->link.skip != &older->link)
        made->spanned |= older->spanned | ((const barrier *)older->link.skip)->spanned;
    s->state->barriers = made;
    s->kernel->kills |= kinds & KILLS;
}
