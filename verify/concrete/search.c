// Searches for an input that tells a pair apart: first by seeds alone, in each of their styles, and
// then mostly by steered runs.
#include "core/base/clock.h"
#include "verify/concrete/steer.h"

enum {
    SMALL_FUNCTION_STEPS = 2400,
    SHORT_RUN = 2000,
    STEPS_PER_VALUE = 4,
    PLAIN_RUNS = 32,
    ROUND = 64,
    LONG_RUN_FACTOR = 16
};

typedef struct search {
    sp_runner *runner;
    const sp_search_options *options;
    sp_comparison result;
    sp_guide *guide;
    uint32_t seeded_runs;
    uint64_t steps, usual_steps;
    bool may_be_endless;
    bool runs_too_long; // on a plain input, in a loop that it does not control
    sp_harms sought;
} search;

static sp_harm least_sought(const search *s) {
    sp_harm least = SP_HARM_TOLERATED;
    while (least > SP_HARM_VALUE && !sp_harms_have(s->sought, least))
        least--;
    return least;
}

static void keep_if_sought(search *s, const sp_attempt *trial) {
    if (!sp_rank(s->runner, *trial, least_sought(s)) || !sp_harms_have(s->sought, s->runner->harm))
        return;
    sp_counterexample *found = sp_confirm(s->runner, s->options->rough, s->options->deadline);
    if (found && sp_harms_have(s->sought, found->harm) &&
        (!s->options->admits || s->options->admits(s->options->context, found))) {
        sp_counterexample_free(s->result.counterexample);
        s->result.counterexample = found;
        s->result.found_at = s->result.runs + 1;
        s->sought &= ~sp_harms_up_to(found->harm);
    } else {
        sp_counterexample_free(found);
    }
}

// Where after claims more alignment of an object than before, only a skewed address can tell.
static bool wish_for_skew(const sp_world *world, sp_recipe *recipe) {
    for (uint32_t i = 0; i < world->objects.count; i++) {
        const sp_object *object = world->objects.at[i];
        uint64_t needed = object->state[SP_BEFORE].align ? object->state[SP_BEFORE].align : 1;
        if (object->kind == SP_OBJECT_GIVEN && object->state[SP_AFTER].align > needed)
            return sp_add_wish(
                recipe, (sp_wish){.key = sp_key(object->key, SP_TOPIC_SKEW, 0), .bits = needed});
    }
    return false;
}

// Tries the input again with one of after's plain loads contended, and then with no other thread,
// since a run with them stops where after's atomics are too unlike before's.
static bool threads_show_difference(search *s, sp_attempt *trial, sp_input *input) {
    input->contention = s->runner->machines[SP_AFTER].suspect;
    if (input->contention.size && sp_run_both(s->runner, trial))
        return true;
    input->contention = (sp_contention){0};
    trial->terms.alone = true;
    return sp_run_both(s->runner, trial);
}

// Whether one of the run's last branches is beyond the input's reach, as a fixed loop's is.
static bool ends_in_fixed_loop(const sp_trail *trail) {
    enum { LAST_FORKS = 24 };
    for (uint32_t i = trail->forks.count; i-- && trail->forks.count - i < LAST_FORKS;)
        if (trail->forks.at[i].op->op == SP_OP_BRANCH && !trail->forks.at[i].on.origin)
            return true;
    return false;
}

// Returns whether after has run too, and has shown no difference.
static bool try_recipe(search *s, sp_recipe *recipe, bool steers, uint64_t steps) {
    sp_input input = {.seed = recipe->seed};
    sp_trail trail = {0};
    bool is_plain = recipe->seed % SP_STYLE_COUNT == 0;
    sp_attempt trial = {.input = &input,
                        .wishes = {recipe->wishes, recipe->count, recipe->count},
                        .trail = steers || is_plain ? &trail : NULL,
                        .steps = steps,
                        .terms = sp_terms_for(s->runner, least_sought(s)),
                        .may_halt_early = true};
    bool is_defined = sp_run_before(s->runner, &trial);
    s->runs_too_long |= s->runner->machines[SP_BEFORE].end == SP_RUN_TOO_LONG && is_plain &&
                        ends_in_fixed_loop(&trail);
    bool is_of_use = !steers || sp_guide_learn(s->guide, &trail);
    is_defined = is_defined || sp_halt_early(s->runner);
    s->result.before_defined |= is_defined;
    if (!is_defined || !is_of_use)
        return false;
    s->runner->world.trail = NULL;
    trial.trail = NULL;
    bool differs = sp_run_after(s->runner, &trial);
    const sp_plan *plans = s->runner->plans;
    if (!differs && !trial.terms.alone && (plans[0].has_atomics || plans[1].has_atomics))
        differs = threads_show_difference(s, &trial, &input);
    if (differs)
        keep_if_sought(s, &trial);
    return !differs;
}

// A long run counts as several, so that a budget of runs bounds the time.
static void charge(search *s) {
    s->result.runs +=
        (uint32_t)(s->runner->machines[SP_BEFORE].steps / (s->usual_steps * LONG_RUN_FACTOR));
}

// Some functions have a long loop that no input shortens. Where plain inputs have run too long, one
// gets much of the budget, and the later runs as many steps as that took.
static void allow_for_long_loop(search *s, const sp_recipe *recipe) {
    if (!s->runs_too_long || s->may_be_endless)
        return;
    uint64_t most = SP_REPLAY_STEPS / 2, budget = s->options->runs * s->usual_steps;
    sp_attempt trial = {.input = &(sp_input){.seed = recipe->seed},
                        .steps = budget && budget < most ? budget : most};
    const sp_machine *before = &s->runner->machines[SP_BEFORE];
    sp_run_before(s->runner, &trial);
    s->runs_too_long = false;
    s->may_be_endless = before->end == SP_RUN_TOO_LONG;
    if (before->end != SP_RUN_TOO_LONG && before->steps > s->steps)
        s->steps = 2 * before->steps;
    charge(s);
}

static void run_once(search *s) {
    uint32_t run = s->result.runs;
    bool steers = run >= PLAIN_RUNS && run % ROUND >= ROUND / 4;
    sp_recipe recipe;
    if (steers) {
        s->guide = s->guide ? s->guide : sp_guide_new(s->runner, s->options->seed);
        sp_recipe_copy(&recipe, sp_guide_recipe(s->guide));
    } else {
        uint32_t number = s->seeded_runs++;
        uint64_t high = sp_hash_mix(s->options->seed, number) / SP_STYLE_COUNT | 1;
        recipe.seed =
            number == SP_STYLE_COUNT ? 0 : high * SP_STYLE_COUNT + number % SP_STYLE_COUNT;
        recipe.count = 0;
    }
    if (!steers && run > SP_STYLE_COUNT && recipe.seed % SP_STYLE_COUNT == 0)
        allow_for_long_loop(s, &recipe);
    bool goes_far = run / ROUND % LONG_RUN_FACTOR == LONG_RUN_FACTOR - 1;
    goes_far |= !steers && run >= PLAIN_RUNS && sp_repeats_results(recipe.seed) &&
                s->usual_steps < SMALL_FUNCTION_STEPS;
    uint64_t steps = goes_far ? s->steps * LONG_RUN_FACTOR : s->steps;
    steps = steps < SP_REPLAY_STEPS ? steps : SP_REPLAY_STEPS;
    if (try_recipe(s, &recipe, steers, steps) && wish_for_skew(&s->runner->world, &recipe))
        try_recipe(s, &recipe, false, steps);
    if (s->steps > s->usual_steps)
        charge(s);
}

static bool is_over(const search *s) {
    const sp_search_options *options = s->options;
    return !s->sought || (options->runs && s->result.runs >= options->runs) ||
           (options->deadline > 0 && s->result.runs && sp_cpu_now() > options->deadline);
}

sp_comparison sp_search(sp_runner *runner, const sp_func *before, const sp_func *after,
                        const sp_search_options *options) {
    sp_runner_load(runner, before, after);
    search s = {.runner = runner,
                .options = options,
                .sought = SP_ALL_HARMS & ~options->ignored,
                .steps = SHORT_RUN + STEPS_PER_VALUE * (uint64_t)before->value_limit};
    s.usual_steps = s.steps;
    if (runner->plans[SP_BEFORE].refusal || runner->plans[SP_AFTER].refusal)
        return s.result;
    for (; !is_over(&s); s.result.runs++)
        run_once(&s);
    return s.result;
}
