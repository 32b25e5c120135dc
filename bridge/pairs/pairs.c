#include "bridge/pairs/pairs.h"

#include "bridge/pairs/excerpts.h"
#include "bridge/pairs/scalable.h"
#include "verify/concrete/concrete.h"
#include "verify/identity.h"

const sp_func *sp_func_in(sp_program *program, bool bodies_used, const char *name) {
    return program ? sp_module_func(sp_program_module(program, bodies_used), name) : NULL;
}

sp_func_pair sp_pair_with(sp_arena *arena, sp_pair_files *files, const sp_func *before,
                          const char *name) {
    sp_func_pair pair = {before, sp_func_in(files->after, false, name), NULL, files};
    sp_error error;
    if (!pair.after)
        pair.obstacle = sp_format(arena, "its output has no function @%s", name);
    else if (!sp_comparable(before, pair.after, &error))
        pair.obstacle = sp_strdup(arena, error.cause);
    return pair;
}

bool sp_is_skipped_as_optnone(sp_func_pair pair) {
    return pair.before->optnone && !pair.obstacle && sp_identical(pair.before, pair.after);
}

// NULL where the refutation's input does not show its harm on this pair.
static sp_counterexample *replay(const sp_func *before, const sp_func *after,
                                 const sp_result *result) {
    const sp_func *funcs[] = {before, after};
    sp_error ignored;
    if (!before || !after || !sp_comparable(before, after, &ignored) ||
        sp_changed_global(funcs[result->reversed], funcs[!result->reversed]))
        return NULL;
    sp_runner *runner = sp_runner_new();
    sp_comparison replayed = sp_replay(runner, funcs[result->reversed], funcs[!result->reversed],
                                       &result->counterexample->input);
    sp_runner_free(runner);
    if (replayed.counterexample && replayed.counterexample->harm == result->counterexample->harm)
        return replayed.counterexample;
    sp_counterexample_free(replayed.counterexample);
    return NULL;
}

bool sp_replays(const sp_func *before, const sp_func *after, const sp_result *result) {
    sp_counterexample *found = replay(before, after, result);
    bool shows = found;
    sp_counterexample_free(found);
    return shows;
}

// Of the files' `shown`. The module is its owner's, whose next check may grant others.
static sp_result check_within(const sp_pair_files *files, const sp_judging *judging,
                              double seconds) {
    sp_allow(judging, seconds);
    if (seconds <= 0)
        return sp_undecided("time ran out");
    sp_check_options options = judging->check;
    options.timeout = seconds;
    sp_module *module = files->shown[1]->module;
    sp_loosenesses own = module->loosenesses;
    module->loosenesses |= files->granted;
    sp_result result =
        sp_check(sp_judging_checker(judging), files->shown[0], files->shown[1], &options);
    module->loosenesses = own;
    return result;
}

// A proof for any callee holds for the real one. A counterexample may not, so where the optimizer
// could see the rest of the module, it must also be found in keeping with that.
static void confirm(sp_pair_files *files, const sp_judging *judging, sp_result *result) {
    // The first time, this imports the whole module, which is no part of one function's time.
    sp_allow(judging, 2 * SP_READING_SECONDS);
    const sp_func *before = sp_func_in(files->before, true, files->shown[0]->name);
    const sp_func *after = sp_func_in(files->after, true, files->shown[1]->name);
    if (!sp_rests_on_module(before) && !sp_rests_on_module(after))
        return;
    files->shown[0] = before, files->shown[1] = after;
    sp_counterexample *again = replay(before, after, result);
    sp_result_free(result);
    if (again) {
        result->counterexample = again;
        snprintf(result->reason, sizeof result->reason, "%s", again->summary);
        return;
    }
    sp_result first = *result;
    *result = check_within(files, judging, judging->check.timeout - first.seconds);
    result->seconds += first.seconds;
    result->otherwise_proved |= first.otherwise_proved;
}

sp_judged sp_judge_in_files(const sp_func_pair *pair, const sp_judging *judging) {
    sp_pair_files *files = pair->files;
    sp_judged judged = {.src = pair->before, .tgt = pair->after, .files = files};
    files->shown[0] = pair->before, files->shown[1] = pair->after;
    if (pair->obstacle) {
        sp_allow(judging, 0);
        judged.result = sp_undecided("%s", pair->obstacle);
        judged.is_incomparable = true;
    } else if (sp_has_scalable_vectors(pair)) {
        sp_judge_scalable(pair, judging, &judged);
    } else {
        judged.result = check_within(files, judging, judging->check.timeout);
        if (judged.result.verdict == SP_REFUTED && files->sees_callees && files->before->llvm)
            confirm(files, judging, &judged.result);
    }
    return judged;
}

void sp_pair_files_free(sp_pair_files *files) {
    sp_program_free(files->fixed[0]);
    sp_program_free(files->fixed[1]);
    sp_arena_free(&files->arena);
}

static void each_step(const sp_unit *unit, bool coarse, sp_step_visitor *visit, void *context) {
    const sp_func_pair *pair = unit->own;
    const sp_target_step *step = pair->files->step;
    (void)coarse;
    visit(context, &(sp_step){unit->function, step ? step->name : NULL, .own = pair,
                              .definition = pair->before->position});
}

static sp_judged judge(const sp_target *target, const sp_step *step, const sp_judging *judging) {
    (void)target;
    return sp_judge_in_files(step->own, judging);
}

static void follow_up(const sp_step *step, const sp_judging *judging, sp_judged *judged) {
    (void)step;
    if (judging->wants_sides && judged->result.counterexample && !judged->sides[0])
        sp_choose_excerpts(judged);
}

void sp_add_pair(sp_compiled *made, sp_func_pair pair) {
    static const sp_source_part part = {
        .each_step = each_step, .judge = judge, .times_itself = true, .follow_up = follow_up};
    sp_unit unit = {pair.before->name, .is_step = true,
                    .own = sp_memdup(&made->arena, &pair, sizeof pair)};
    made->part = &part;
    SP_PUSH(&made->arena, made->units, unit);
}
