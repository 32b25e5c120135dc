// Links each call to the calls whose behaviour it takes.
//
// An event of after takes that of before's event with the same number, and must show its callee
// the same. So up to the first difference the encoding follows the real run, and that difference
// breaks an obligation. A call that is no event may take the behaviour of any call of before that
// runs and sees the same.
#include "verify/exact/encoder.h"

// Looking for a repeat or a model stops after this many questions to the solver.
enum { MOST_TRIES = 6 };

static void add_link(sp_encoder *x, sp_x_call *call, sp_term when, const sp_x_call *model) {
    SP_PUSH(&x->t->arena, call->links, (sp_x_link){when, model});
}

static bool sees_the_same(sp_encoder *x, const sp_x_call *model, const sp_x_call *call,
                          sp_term guard) {
    sp_x_obligations differences = {0};
    sp_x_call_differences(x, model, call, guard, &differences);
    sp_term any = sp_x_false(x);
    for (uint32_t i = 0; i < differences.count; i++)
        any =
            sp_t_or(x->t, any, sp_t_and(x->t, differences.at[i].broken, differences.at[i].context));
    return sp_x_impossible(x, any);
}

static bool always_follows(sp_encoder *x, sp_term reach, sp_term earlier) {
    return sp_x_guard_implies(reach, earlier) || sp_x_impossible(x, sp_x_unless(x, reach, earlier));
}

static bool may_repeat(const sp_x_call *first, const sp_x_call *call) {
    return (first->effects & SP_FN_NO_WRITE) == SP_FN_NO_WRITE && sp_x_like_calls(first, call) &&
           first->op->op == SP_OP_CALL;
}

// A call that writes nothing and certainly repeats an earlier one is no event. Where that is not
// certain it stays one, which asks more of the other side.
static bool link_repeat(sp_x_side *side, sp_x_call *call) {
    sp_encoder *x = side->x;
    uint32_t tries = 0;
    for (uint32_t i = side->calls.count; i-- && tries < MOST_TRIES;) {
        const sp_x_call *first = side->calls.at[i];
        if (!may_repeat(first, call))
            continue;
        tries++;
        sp_term reach = call->state.reach;
        sp_x_call described = *call;
        described.effects = first->effects;
        if (!always_follows(x, reach, first->state.reach) ||
            !sees_the_same(x, first, call, reach) || !sees_the_same(x, &described, first, reach))
            continue;
        // It ends as the first did, and the run has gone on only if that returned or was caught.
        sp_x_call *outcome = sp_memdup(&x->t->arena, first, sizeof *first);
        outcome->synchronizes = false;
        outcome->never_returns = sp_x_false(x);
        if (first->op->next->op != SP_OP_CAUGHT)
            outcome->unwinds = sp_x_false(x);
        else if (!sp_t_is_false(first->unwinds))
            continue;
        call->is_event = call->synchronizes = false;
        add_link(x, call, sp_x_true(x), outcome);
        return true;
    }
    return false;
}

static sp_term same_turn(sp_encoder *x, const sp_x_call *model, const sp_x_call *call) {
    if (model->state.most < call->state.fewest || call->state.most < model->state.fewest)
        return sp_x_false(x);
    return sp_t_and(x->t, model->state.reach,
                    sp_t_eq(x->t, model->state.events, call->state.events));
}

// The attribute is one of the callee, so after is not believed where before calls that without it.
static bool is_speculatable(const sp_encoder *x, const sp_x_call *call) {
    const sp_x_side *before = &x->sides[SP_X_BEFORE];
    if (call->is_event || !(call->effects & SP_FN_SPECULATABLE))
        return false;
    for (uint32_t i = 0; i < before->calls.count; i++) {
        const sp_x_call *old = before->calls.at[i];
        if (old->op->op == SP_OP_CALL && old->args[0]->bits == call->args[0]->bits &&
            !(old->effects & SP_FN_SPECULATABLE))
            return false;
    }
    return true;
}

static void oblige_links(sp_encoder *x, sp_x_call *call, bool compare) {
    sp_term unmatched = call->state.reach;
    for (uint32_t i = 0; i < call->links.count; i++) {
        sp_x_link link = call->links.at[i];
        sp_term guard = sp_t_and(x->t, unmatched, link.when);
        if (compare)
            sp_x_call_differences(x, link.model, call, guard, &x->obligations);
        if (call->is_event && link.model->synchronizes)
            sp_x_compare_writes(x, call->op, link.model->state.memory, call->state.memory,
                                link.model->visible, guard);
        unmatched = sp_x_unless(x, unmatched, link.when);
    }
    bool needs_model = !is_speculatable(x, call);
    if (!call->links.count || !needs_model)
        add_link(x, call, sp_x_true(x), call);
    if (needs_model)
        sp_x_oblige(x, &x->obligations,
                    (sp_x_obligation){.what = call->is_event ? "an event is added or changed"
                                                             : "a call is added or changed",
                                      .op = call->op,
                                      .broken = unmatched});
}

static void link_event(sp_encoder *x, sp_x_call *call) {
    const sp_x_side *before = &x->sides[SP_X_BEFORE];
    sp_x_call *sure = NULL, *likely = NULL;
    for (uint32_t i = 0; i < before->calls.count && !sure; i++) {
        sp_x_call *model = before->calls.at[i];
        sp_term when = model->is_event ? same_turn(x, model, call) : sp_x_false(x);
        if (sp_t_is_false(sp_t_and(x->t, when, call->state.reach)) || !sp_x_like_calls(model, call))
            continue;
        add_link(x, call, when, model);
        if (sp_x_guard_implies(call->state.reach, when))
            sure = model;
        if (!likely && !model->is_matched)
            likely = model;
    }
    // One certain model lets the two sides go on sharing terms.
    if (!sure && likely && call->links.count > 1 &&
        always_follows(x, call->state.reach, same_turn(x, likely, call)))
        sure = likely;
    if (sure) {
        call->links.count = 0;
        add_link(x, call, sp_x_true(x), sure);
    }
    if (sure || likely)
        (sure ? sure : likely)->is_matched = true;
    oblige_links(x, call, true);
}

// Before's like calls, those that nothing has matched yet first.
static sp_x_call **models_for(sp_encoder *x, const sp_x_call *call, uint32_t *count) {
    const sp_x_side *before = &x->sides[SP_X_BEFORE];
    sp_x_call **models = SP_NEW_ARRAY(&x->t->arena, sp_x_call *, before->calls.count);
    for (int matched = 0; matched < 2; matched++)
        for (uint32_t i = 0; i < before->calls.count; i++) {
            sp_x_call *model = before->calls.at[i];
            if (model->is_matched == matched && sp_x_like_calls(model, call))
                models[(*count)++] = model;
        }
    return models;
}

static void link_quiet_call(sp_encoder *x, sp_x_call *call) {
    uint32_t count = 0;
    sp_x_call **models = models_for(x, call, &count);
    sp_term unmatched = call->state.reach;
    bool must_search = count > 1 || call->effects & SP_FN_SPECULATABLE;
    for (uint32_t i = 0; must_search && i < count && i < MOST_TRIES; i++) {
        sp_term reach = models[i]->state.reach, both = sp_t_and(x->t, unmatched, reach);
        bool covers = always_follows(x, unmatched, reach);
        if ((!covers && sp_x_impossible(x, both)) || !sees_the_same(x, models[i], call, both))
            continue;
        models[i]->is_matched = true;
        add_link(x, call, covers ? sp_x_true(x) : reach, models[i]);
        unmatched = sp_x_unless(x, unmatched, reach);
        if (covers)
            break;
    }
    bool guessed = count && !call->links.count && !(call->effects & SP_FN_SPECULATABLE);
    if (guessed) {
        sp_term reach = models[0]->state.reach;
        models[0]->is_matched = true;
        add_link(x, call, sp_x_guard_implies(unmatched, reach) ? sp_x_true(x) : reach, models[0]);
    }
    oblige_links(x, call, guessed);
}

void sp_x_link_call(sp_x_side *side, sp_x_call *call) {
    sp_encoder *x = side->x;
    bool is_after = side->index == SP_X_AFTER;
    if ((call->is_event || !is_after) && link_repeat(side, call))
        return;
    if (!is_after)
        add_link(x, call, sp_x_true(x), call);
    else if (call->is_event)
        link_event(x, call);
    else
        link_quiet_call(x, call);
}
