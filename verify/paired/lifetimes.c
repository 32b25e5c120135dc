// Where a local is live on each side. After must not touch it where only before has it live.
#include "verify/paired/product.h"

// A state has a bit for each side on which the local is live. A set of states is a byte.
enum {
    STATES = 4,
    LIVE_ONLY_IN_BEFORE = 1 << (1 << BEFORE),
    LIVE_ONLY_IN_AFTER = 1 << (1 << AFTER),
    DEAD_IN_AFTER = 1 | LIVE_ONLY_IN_BEFORE
};

bool sp_pair_has_start(const product *p, const node *local, side s) {
    return local->of[s] && p->a->started[s][local->of[s]->id];
}

static uint8_t past_marker(const step *marker, uint8_t states) {
    unsigned sides =
        (marker->op[BEFORE] ? 1U << BEFORE : 0) | (marker->op[AFTER] ? 1U << AFTER : 0);
    unsigned next = 0;
    for (unsigned state = 0; state < STATES; state++)
        if (states & 1U << state)
            next |= 1U << (op_of(marker)->op == SP_OP_LIFE_START ? state | sides : state & ~sides);
    return (uint8_t)next;
}

static uint8_t within_block(const product *p, const node *local, uint32_t from, uint32_t to,
                            uint8_t states) {
    for (uint32_t i = 0; i < local->markers.count && local->markers.at[i] < to; i++)
        if (local->markers.at[i] >= from)
            states = past_marker(&p->steps.at[local->markers.at[i]], states);
    return states;
}

static const uint8_t *states_on_entry(product *p, node *local) {
    if (local->life)
        return local->life;
    uint8_t *life = SP_NEW_ARRAY(p->arena, uint8_t, p->a->cfg.count);
    life[0] = (uint8_t)(1U << ((unsigned)!sp_pair_has_start(p, local, BEFORE) << BEFORE |
                               (unsigned)!sp_pair_has_start(p, local, AFTER) << AFTER));
    for (bool again = true; again;) {
        again = false;
        for (uint32_t rank = 0; rank < p->a->cfg.count; rank++) {
            const block *b = &p->a->blocks[rank];
            uint8_t out = within_block(p, local, b->first, b->end, life[rank]);
            for (uint32_t i = 0; i < b->succs.count; i++) {
                const edge *e = &b->succs.at[i];
                again |= is_retreating(e) && (out & ~life[e->to]);
                life[e->to] |= out;
            }
        }
    }
    return local->life = life;
}

static uint8_t states_at(product *p, node *local, uint32_t index) {
    return within_block(p, local, block_of(p, index)->first, index,
                        states_on_entry(p, local)[p->steps.at[index].block]);
}

bool sp_pair_lives_in_after(product *p, node *local, uint32_t index) {
    if (local->step != NO_STEP)
        return !local->markers.count && !sp_pair_has_start(p, local, AFTER);
    return !(states_at(p, local, index) & DEAD_IN_AFTER);
}

static bool markers_differ(const product *p, const node *local) {
    for (uint32_t i = 0; i < local->markers.count; i++)
        if (!is_shared(&p->steps.at[local->markers.at[i]]))
            return true;
    return sp_pair_has_start(p, local, BEFORE) != sp_pair_has_start(p, local, AFTER);
}

// Two objects that after does not have live at once could also share an address.
static bool lives_long_enough(product *p, node *local) {
    span whole = {local, 0, OPEN, .loose = true};
    for (uint32_t index = 0; index < p->steps.count && sp_pair_work(p); index++) {
        const sp_value *op = p->steps.at[index].op[AFTER];
        if (!op || !(states_at(p, local, index) & LIVE_ONLY_IN_BEFORE) ||
            ((op->op == SP_OP_LIFE_START || op->op == SP_OP_LIFE_END) &&
             operand(p, AFTER, op, 0) == local))
            continue;
        if ((op->op != SP_OP_LIFE_END &&
             sp_pair_touches(p, index, AFTER, &whole, READS | WRITES)) ||
            (sp_pair_shows_address(p, local, AFTER) && op->op != SP_OP_RETURN))
            return sp_pair_fail_at(p, local->of[AFTER], "may be dead at", op);
    }
    return true;
}

// After has just started it, while before had it dead.
static bool starts_sooner(product *p, node *local, uint32_t which) {
    uint32_t index = local->markers.at[which];
    const step *last = which ? &p->steps.at[local->markers.at[which - 1]] : NULL;
    return last && last->block == p->steps.at[index].block && op_of(last)->op == SP_OP_LIFE_START &&
           states_at(p, local, index) == LIVE_ONLY_IN_AFTER;
}

bool sp_pair_joins_lifetimes(product *p, node *local) {
    bool started = false;
    for (uint32_t i = 0; local->of[AFTER] && i < local->markers.count; i++) {
        const step *at = &p->steps.at[local->markers.at[i]];
        if (!at->op[BEFORE] || at->op[BEFORE]->op != SP_OP_LIFE_START)
            continue;
        if (!at->op[AFTER] && (started || p->a->blocks[at->block].in_cycle) &&
            !starts_sooner(p, local, i))
            return true;
        started = true;
    }
    return false;
}

bool sp_pair_lifetimes_hold(product *p) {
    for (uint32_t i = 0; i < p->locals.count; i++) {
        node *local = p->locals.at[i];
        if (!local->of[BEFORE] || !local->of[AFTER] || !markers_differ(p, local))
            continue;
        if (local->step != NO_STEP)
            return sp_pair_fail(p, local->of[AFTER],
                                "is made on the way, and its lifetime changes");
        if (!lives_long_enough(p, local))
            return false;
    }
    return true;
}
