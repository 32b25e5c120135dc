// The search goes in walks. A walk picks a block that differs as its goal, and starts from the
// recipe that has come nearest to it. At each step it wishes for one branch of the last run to go
// the other way, or for what ended that run to be mended.
#include "verify/concrete/steer.h"

enum { FAR = 1 << 20, WALK = 24, TRIES = 12, FUEL = 200, MOST_GOAL_MAPS = 64 };

typedef struct place {
    sp_recipe *recipe;  // that reaches the block, or NULL
    uint32_t *distance; // from each block to this one, once it has been a goal
    uint32_t attempts;  // to get here, since the last run that did
    uint32_t visits;
    uint32_t last_run;
} place;

struct sp_guide {
    sp_runner *runner;
    sp_arena *arena;
    const sp_func *func;
    sp_random random;
    place *places; // by block id
    SP_VEC(const sp_block *) goals;
    const sp_block **queue;
    uint32_t *to_exit, *spare_map, maps;
    const sp_block *goal;
    const uint32_t *to_goal;
    sp_recipe recipe, parent;
    uint32_t parent_distance;
    uint32_t steps_left, runs;
};

static uint32_t below(sp_guide *g, uint32_t limit) {
    return sp_random_below(&g->random, limit);
}

// With a NULL goal, to the nearest way out.
static void measure(sp_guide *g, const sp_block *goal, uint32_t *distance) {
    uint32_t count = 0;
    SP_EACH_BLOCK(block, g->func) {
        bool is_goal = goal ? block == goal : !block->succs.count;
        distance[block->id] = is_goal ? 0 : FAR;
        if (is_goal)
            g->queue[count++] = block;
    }
    for (uint32_t next = 0; next < count; next++) {
        const sp_block *block = g->queue[next];
        for (uint32_t i = 0; i < block->preds.count; i++) {
            const sp_block *pred = block->preds.at[i];
            if (distance[pred->id] == FAR) {
                distance[pred->id] = distance[block->id] + 1;
                g->queue[count++] = pred;
            }
        }
    }
}

static void aim_at(sp_guide *g, const sp_block *goal) {
    place *target = &g->places[goal->id];
    g->goal = goal;
    if (!target->distance && g->maps < MOST_GOAL_MAPS) {
        g->maps++;
        target->distance = SP_NEW_ARRAY(g->arena, uint32_t, g->func->block_limit);
        measure(g, goal, target->distance);
    } else if (!target->distance) {
        measure(g, goal, g->spare_map);
    }
    g->to_goal = target->distance ? target->distance : g->spare_map;
}

static uint64_t calm_seed(sp_guide *g) {
    static const uint8_t styles[] = {0, 0, 7, 7, 7, 4, 2, 3};
    // With no branch to get past, a wilder input does no harm.
    uint32_t style = g->func->blocks.count == 1 ? below(g, SP_STYLE_COUNT)
                                                : styles[below(g, SP_COUNT_OF(styles))];
    return (sp_random_next(&g->random) / SP_STYLE_COUNT | 1) * SP_STYLE_COUNT + style;
}

static void begin_walk(sp_guide *g) {
    const sp_block *first = g->goals.at[below(g, g->goals.count)];
    const sp_block *second = g->goals.at[below(g, g->goals.count)];
    aim_at(g, g->places[first->id].visits <= g->places[second->id].visits ? first : second);
    g->steps_left = WALK;
    g->parent_distance = UINT32_MAX;
    const sp_recipe *start = NULL;
    uint32_t best = UINT32_MAX;
    uint32_t noise = 1U << below(g, 5);
    SP_EACH_BLOCK(block, g->func) {
        uint32_t cost = g->to_goal[block->id] + below(g, noise);
        if (g->places[block->id].recipe && cost < best) {
            best = cost;
            start = g->places[block->id].recipe;
        }
    }
    g->recipe.count = 0;
    if (start && below(g, 4))
        sp_recipe_copy(&g->recipe, start);
    if (!g->recipe.count || !below(g, 4))
        g->recipe.seed = calm_seed(g);
}

sp_guide *sp_guide_new(sp_runner *runner, uint64_t seed) {
    sp_arena *arena = &runner->pair_pool.arena;
    const sp_plan *plan = &runner->plans[SP_BEFORE];
    sp_guide *g = SP_NEW(arena, sp_guide);
    g->runner = runner;
    g->arena = arena;
    g->func = plan->func;
    g->random.state = seed;
    g->places = SP_NEW_ARRAY(arena, place, g->func->block_limit);
    g->queue = SP_NEW_ARRAY(arena, const sp_block *, g->func->block_limit);
    g->to_exit = SP_NEW_ARRAY(arena, uint32_t, g->func->block_limit);
    g->spare_map = SP_NEW_ARRAY(arena, uint32_t, g->func->block_limit);
    measure(g, NULL, g->to_exit);
    sp_runner_mark_changes(runner);
    SP_EACH_BLOCK(block, g->func)
        if (plan->marks[block->last->id] & SP_MARK_GOAL)
            SP_PUSH(arena, g->goals, block);
    if (!g->goals.count)
        SP_EACH_BLOCK(block, g->func) {
            SP_PUSH(arena, g->goals, block);
            plan->marks[block->last->id] |= SP_MARK_GOAL;
        }
    begin_walk(g);
    return g;
}

const sp_recipe *sp_guide_recipe(const sp_guide *guide) {
    return &guide->recipe;
}

// What the last run did.
typedef struct course {
    const sp_trail *trail;
    const sp_machine *machine;
    uint32_t at_goal;  // the first fork from the goal on, or past the last if there is none
    uint32_t distance; // the least to the goal
    bool reached, met_change;
} course;

static void visit(sp_guide *g, course *c, const sp_block *block, uint32_t fork) {
    place *p = &g->places[block->id];
    if (p->last_run == g->runs)
        return;
    bool is_defined = c->machine->end < SP_RUN_UNDEFINED;
    p->last_run = g->runs;
    p->attempts = 0;
    p->visits++;
    if (!p->recipe || !below(g, is_defined ? 16 : 64)) {
        p->recipe = p->recipe ? p->recipe : SP_NEW(g->arena, sp_recipe);
        sp_recipe_copy(p->recipe, &g->recipe);
    }
    c->met_change |= (c->machine->plan->marks[block->last->id] & SP_MARK_GOAL) != 0;
    if (g->to_goal[block->id] < c->distance)
        c->distance = g->to_goal[block->id];
    if (block == g->goal) {
        c->reached = true;
        c->at_goal = fork;
    }
}

static bool flip(sp_guide *g, sp_wisher *w, const sp_fork *fork, uint32_t succ) {
    const sp_value *op = fork->op;
    g->places[op->block->succs.at[succ]->id].attempts++;
    if (op->op == SP_OP_CAUGHT)
        return sp_add_wish(&g->recipe, (sp_wish){.key = sp_key(fork->act, SP_TOPIC_ENDING, 0),
                                                 .bits = succ ? SP_UNWINDS : SP_RETURNS});
    if (op->op == SP_OP_BRANCH || succ)
        return sp_wish_value(
            w, fork->on, op->op == SP_OP_BRANCH ? !succ : (uint64_t)sp_const_bits(op->args[succ]));
    return sp_wish_value(w, fork->on, fork->on.bits + 1 + below(g, 2 * op->arg_count));
}

static uint32_t logarithm(uint32_t number) {
    return 31 - (uint32_t)__builtin_clz(number + 1);
}

// The other way of any fork from `first` on that is nearest by `distance`, or with NULL least seen.
static const sp_fork *best_fork(sp_guide *g, const course *c, uint32_t first,
                                const uint32_t *distance, uint32_t *best_succ) {
    const sp_fork *best = NULL;
    uint32_t best_cost = FAR;
    uint32_t noise = 4U << below(g, 4);
    for (uint32_t i = first; i < c->trail->forks.count; i++) {
        const sp_fork *fork = &c->trail->forks.at[i];
        const sp_block *block = fork->op->block;
        // In a loop that runs long, the first rounds are the ones to change.
        uint32_t lateness = c->machine->end == SP_RUN_TOO_LONG ? (i - first) / 4 : 0;
        for (uint32_t succ = 0; succ < block->succs.count; succ++) {
            uint32_t id = block->succs.at[succ]->id;
            if (succ == fork->taken || (distance && distance[id] == FAR))
                continue;
            uint32_t cost = 4 * (distance ? distance[id] : logarithm(g->places[id].visits)) +
                            lateness + 2 * logarithm(g->places[id].attempts) + below(g, noise);
            if (cost < best_cost) {
                best = fork;
                best_cost = cost;
                *best_succ = succ;
            }
        }
    }
    return best;
}

// A condition that the input does not feed follows from an earlier branch.
static bool flip_earlier(sp_guide *g, sp_wisher *w, const course *c, uint32_t end) {
    for (uint32_t i = end; i--;) {
        const sp_fork *fork = &c->trail->forks.at[i];
        uint32_t ways = fork->op->block->succs.count;
        if (ways > 1 && (fork->on.origin || fork->act) && !below(g, 3))
            return flip(g, w, fork, (fork->taken + 1 + below(g, ways - 1)) % ways);
    }
    return false;
}

static bool change_callee(sp_guide *g) {
    const sp_world *world = &g->runner->world;
    if (!world->acts.count)
        return false;
    uint32_t back = below(g, below(g, 2) && world->acts.count > 3 ? 3 : world->acts.count);
    const sp_act *act = world->acts.at[world->acts.count - 1 - back];
    if (!below(g, 4))
        return sp_add_wish(&g->recipe, (sp_wish){.key = sp_key(act->key, SP_TOPIC_ENDING, 0),
                                                 .bits = below(g, 2)});
    uint64_t key = sp_key(act->key, SP_TOPIC_WRITES, below(g, act->op->arg_count));
    return sp_add_wish(&g->recipe, (sp_wish){.key = key, .bits = below(g, 3)});
}

static bool turn(sp_guide *g, sp_wisher *w, const course *c, uint32_t first,
                 const uint32_t *distance) {
    uint32_t succ = 0;
    const sp_fork *fork = best_fork(g, c, first, distance, &succ);
    if (!fork)
        return false;
    if (flip(g, w, fork, succ))
        return true;
    return below(g, 4) ? flip_earlier(g, w, c, (uint32_t)(fork - c->trail->forks.at))
                       : change_callee(g);
}

static bool mend(sp_guide *g, sp_wisher *w, const course *c) {
    const sp_value *op = c->machine->at;
    if (op->arg_count && op->op != SP_OP_PHI && below(g, 5)) {
        uint32_t operand = below(g, 2) ? 0 : below(g, op->arg_count);
        const sp_type *type = op->args[operand]->type;
        sp_traced value =
            type->lane_count ? sp_traced_of(sp_operand(c->machine, op, operand)) : (sp_traced){0};
        if (op->op == SP_OP_ASSUME)
            return sp_wish_value(w, value, 1);
        return sp_wish_plainer(w, value, type->kind == SP_TYPE_PTR && !value.object);
    }
    return below(g, 2) ? change_callee(g) : flip_earlier(g, w, c, c->trail->forks.count);
}

// A comparison may feed a `select` or a result, where no fork shows it.
static bool flip_comparison(sp_guide *g, sp_wisher *w, const course *c) {
    uint32_t count = c->trail->steps.count;
    for (uint32_t i = count ? below(g, count) : 0; i < count; i++) {
        const sp_trail_step *step = &c->trail->steps.at[i];
        if (step->op && step->op->op == SP_OP_CMP) {
            uint32_t outcome = below(g, 2);
            return sp_wish_value(w, (sp_traced){.bits = !outcome, .origin = i + 1}, outcome);
        }
    }
    return false;
}

static bool skew_any_object(sp_guide *g) {
    const sp_world *world = &g->runner->world;
    if (!world->objects.count)
        return false;
    uint64_t object = world->objects.at[below(g, world->objects.count)]->key;
    return sp_add_wish(
        &g->recipe, (sp_wish){.key = sp_key(object, SP_TOPIC_SKEW, 0), .bits = 1U << below(g, 6)});
}

// Changes the data that a run carries, which may be the same on both sides by chance.
static bool change_any_decision(sp_guide *g, const course *c) {
    const sp_world *world = &g->runner->world;
    if (!c->trail->steps.count)
        return false;
    const sp_trail_step *step = &c->trail->steps.at[below(g, c->trail->steps.count)];
    sp_wish wish = {.key = step->key, .bits = sp_random_next(&g->random) >> below(g, 64)};
    if (step->type->kind == SP_TYPE_PTR && world->objects.count)
        wish = (sp_wish){step->key, below(g, 2) ? SP_WISH_INTO : SP_WISH_FRESH,
                         world->plan->align * ((uint64_t)below(g, 5) - 2),
                         world->objects.at[below(g, world->objects.count)]->key};
    return !step->op && step->type->kind != SP_TYPE_VOID && sp_add_wish(&g->recipe, wish);
}

static bool mutate(sp_guide *g, const course *c) {
    sp_wisher w = {c->trail, &g->random, &g->recipe, FUEL};
    sp_run_end end = c->machine->end;
    const sp_block *last = c->machine->at->block;
    bool is_stuck = end == SP_RUN_UNDEFINED || end == SP_RUN_UNSURE;
    uint32_t roll = below(g, 10);
    if (!c->reached) {
        if (is_stuck && (!last || g->to_goal[last->id] <= c->distance + 2) && roll < 6)
            return mend(g, &w, c);
        if (end == SP_RUN_HALTED || (end == SP_RUN_UNWOUND && c->machine->at->op == SP_OP_CALL))
            if (c->machine->last_act && roll < 7 &&
                sp_add_wish(&g->recipe, (sp_wish){.key = sp_key(c->machine->last_act->key,
                                                                SP_TOPIC_ENDING, 0)}))
                return true;
        return turn(g, &w, c, 0, roll == 9 ? NULL : g->to_goal);
    }
    if (end >= SP_RUN_UNDEFINED)
        return is_stuck && roll < 6 ? mend(g, &w, c)
                                    : turn(g, &w, c, roll == 9 ? 0 : c->at_goal, g->to_exit);
    if (roll < 6)
        return turn(g, &w, c, roll ? c->at_goal : 0, NULL);
    if (roll == 6)
        return below(g, 4) ? flip_comparison(g, &w, c) : skew_any_object(g);
    return roll == 7 ? change_callee(g) : change_any_decision(g, c);
}

bool sp_guide_learn(sp_guide *guide, const sp_trail *trail) {
    sp_guide *g = guide;
    course c = {trail, &g->runner->machines[SP_BEFORE], trail->forks.count, FAR, false, false};
    g->runs++;
    for (uint32_t i = 0; i < trail->forks.count; i++)
        visit(g, &c, trail->forks.at[i].op->block, i);
    if (c.machine->at->block)
        visit(g, &c, c.machine->at->block, trail->forks.count);
    // A step away from the goal is mostly taken back.
    if (g->steps_left && c.distance > g->parent_distance && below(g, 3)) {
        sp_recipe_copy(&g->recipe, &g->parent);
        g->steps_left--;
        g->parent_distance = UINT32_MAX;
        return c.met_change;
    }
    g->steps_left += c.distance < g->parent_distance && g->parent_distance != UINT32_MAX;
    g->parent_distance = c.distance;
    sp_recipe_copy(&g->parent, &g->recipe);
    bool changed = false;
    for (uint32_t i = 0; g->steps_left && i < TRIES && !changed; i++)
        changed = mutate(g, &c);
    if (changed)
        g->steps_left--;
    else
        begin_walk(g);
    return c.met_change;
}
