// Searches for an input that tells a pair apart.
#include "core/base/clock.h"
#include "verify/concrete/runner.h"

enum { SHORT_RUN = 2000, STEPS_PER_VALUE = 4 };

typedef struct search {
    sp_runner *runner;
    const sp_search_options *options;
    sp_comparison result;
} search;

// Where after claims more alignment of an object than before, only a skewed address can tell.
static bool wish_for_skew(const sp_world *world, sp_wish *wish) {
    for (uint32_t i = 0; i < world->objects.count; i++) {
        const sp_object *object = world->objects.at[i];
        uint64_t needed = object->state[SP_BEFORE].align ? object->state[SP_BEFORE].align : 1;
        if (object->kind == SP_OBJECT_GIVEN && object->state[SP_AFTER].align > needed) {
            *wish = (sp_wish){.key = sp_key(object->key, SP_TOPIC_SKEW, 0), .bits = needed};
            return true;
        }
    }
    return false;
}

static bool try_input(search *s, const sp_trial *trial) {
    if (!sp_run_before(s->runner, trial) && !sp_halt_early(s->runner))
        return false;
    s->result.before_defined = true;
    if (sp_run_after(s->runner, trial))
        s->result.counterexample = sp_confirm(s->runner, s->options->rough, s->options->deadline);
    return !s->runner->machines[SP_AFTER].mismatch.found;
}

static bool is_over(const search *s) {
    const sp_search_options *options = s->options;
    return s->result.counterexample || (options->runs && s->result.runs >= options->runs) ||
           (options->deadline > 0 && s->result.runs && sp_now() > options->deadline);
}

sp_comparison sp_search(sp_runner *runner, const sp_func *before, const sp_func *after,
                        const sp_search_options *options) {
    sp_runner_load(runner, before, after);
    search s = {.runner = runner, .options = options};
    if (runner->plans[SP_BEFORE].refusal || runner->plans[SP_AFTER].refusal)
        return s.result;
    for (; !is_over(&s); s.result.runs++) {
        uint64_t high = sp_hash_mix(options->seed, s.result.runs) / SP_STYLE_COUNT | 1;
        sp_input input = {.seed = high * SP_STYLE_COUNT + s.result.runs % SP_STYLE_COUNT};
        sp_trial trial = {.input = &input,
                          .steps = SHORT_RUN + STEPS_PER_VALUE * (uint64_t)before->value_limit};
        sp_wish skew;
        if (try_input(&s, &trial) && !s.result.counterexample &&
            wish_for_skew(&runner->world, &skew)) {
            trial.wishes = (sp_wishes){&skew, 1, 1};
            try_input(&s, &trial);
        }
    }
    return s.result;
}
