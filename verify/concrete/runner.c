// Runs one function, or tries one input on a pair.
#include "verify/concrete/runner.h"

#include <stdlib.h>

#include "verify/concrete/bodies.h"
#include "verify/concrete/threads.h"

enum { FIRST_BUFFER = 64 << 10, LARGEST_BUFFER = 8 << 20 };

static sp_arena *empty_pool(sp_pool *pool) {
    size_t used = pool->arena.total ? pool->arena.total : FIRST_BUFFER;
    sp_arena_free(&pool->arena);
    if (used > pool->size && pool->size < LARGEST_BUFFER) {
        free(pool->buffer);
        pool->size = used < LARGEST_BUFFER ? used : LARGEST_BUFFER;
        pool->buffer = malloc(pool->size);
        pool->size = pool->buffer ? pool->size : 0;
    }
    pool->arena = (sp_arena){.next = pool->buffer, .left = pool->size, .total = pool->size};
    return &pool->arena;
}

static void free_pool(sp_pool *pool) {
    sp_arena_free(&pool->arena);
    free(pool->buffer);
}

sp_runner *sp_runner_new(void) {
    sp_runner *runner = calloc(1, sizeof *runner);
    if (!runner)
        abort();
    return runner;
}

static void free_inlined(sp_runner *runner) {
    for (int side = 0; side < 2; side++) {
        sp_func_free(runner->inlined[side]);
        runner->inlined[side] = NULL;
    }
}

void sp_runner_free(sp_runner *runner) {
    if (!runner)
        return;
    free_inlined(runner);
    free_pool(&runner->pair_pool);
    free_pool(&runner->trial_pool);
    free(runner);
}

void sp_runner_load(sp_runner *runner, const sp_func *before, const sp_func *after) {
    sp_arena *arena = empty_pool(&runner->pair_pool);
    runner->changes_marked = false;
    free_inlined(runner);
    if (after)
        sp_inline_bodies((const sp_func *[]){before, after}, runner->inlined);
    if (runner->inlined[SP_BEFORE])
        before = runner->inlined[SP_BEFORE], after = runner->inlined[SP_AFTER];
    sp_plan_func(arena, &runner->plans[SP_BEFORE], before, false);
    if (!after)
        return;
    sp_plan_func(arena, &runner->plans[SP_AFTER], after, true);
    runner->plans[SP_BEFORE].rival = &runner->plans[SP_AFTER];
    runner->plans[SP_AFTER].rival = &runner->plans[SP_BEFORE];
}

void sp_runner_mark_changes(sp_runner *runner) {
    if (!runner->changes_marked)
        sp_mark_changes(&runner->pair_pool.arena, &runner->plans[SP_BEFORE],
                        &runner->plans[SP_AFTER]);
    runner->changes_marked = true;
}

void sp_runner_limit(sp_runner *runner, uint64_t steps) {
    runner->most_steps = steps;
}

static sp_machine *run_first(sp_runner *runner, const sp_attempt *trial, bool cautious) {
    sp_world *world = &runner->world;
    sp_world_begin(world, empty_pool(&runner->trial_pool), &runner->plans[SP_BEFORE], trial->input);
    world->terms = trial->terms;
    world->wishes = trial->wishes;
    world->trail = trial->trail;
    sp_machine *machine = &runner->machines[SP_BEFORE];
    *machine = (sp_machine){.world = world,
                            .plan = world->plan,
                            .side = SP_BEFORE,
                            .cautious = cautious,
                            .trace = trial->trace,
                            .watcher = trial->watcher,
                            .step_limit = runner->most_steps && runner->most_steps < trial->steps
                                              ? runner->most_steps
                                              : trial->steps};
    sp_machine_run(machine);
    if (world->impossible) {
        machine->end = SP_RUN_UNSURE;
        machine->why = world->impossible;
    }
    return machine;
}

bool sp_run_before(sp_runner *runner, const sp_attempt *trial) {
    return run_first(runner, trial, true)->end < SP_RUN_UNDEFINED;
}

bool sp_halt_early(sp_runner *runner) {
    sp_machine *before = &runner->machines[SP_BEFORE];
    for (uint32_t i = before->events.count; i-- && !runner->world.impossible;) {
        const sp_call *call = before->events.at[i];
        bool needs_threads =
            runner->world.terms.alone && (before->plan->marks[call->op->id] & SP_MARK_WAITS);
        if (call->act && sp_may_halt(call) && !needs_threads &&
            !sp_repeated_blind_call(before, i)) {
            call->act->ending = SP_NEVER_RETURNS;
            before->events.count = i + 1;
            before->end = SP_RUN_HALTED;
            before->at = call->op;
            return true;
        }
    }
    return false;
}

void sp_run_second(sp_runner *runner, const sp_attempt *trial) {
    sp_world *world = &runner->world;
    sp_machine *before = &runner->machines[SP_BEFORE];
    sp_machine *after = &runner->machines[SP_AFTER];
    // A stray access shows as a wrong value only if the caller's object has room for it.
    if (world->terms.values_only)
        sp_world_cut_writes(world);
    else
        sp_world_settle(world);
    *after = (sp_machine){.world = world,
                          .plan = &runner->plans[SP_AFTER],
                          .side = SP_AFTER,
                          .before = before,
                          .trace = trial->trace,
                          .step_limit = 8 * before->steps + 2048 +
                                        8 * (uint64_t)runner->plans[SP_AFTER].func->value_limit};
    sp_machine_run(after);
    sp_compare_endings(after);
}

bool sp_run_after(sp_runner *runner, const sp_attempt *trial) {
    sp_world *world = &runner->world;
    const sp_machine *before = &runner->machines[SP_BEFORE], *after = &runner->machines[SP_AFTER];
    sp_run_second(runner, trial);
    if (!after->mismatch.found)
        sp_check_convergence(runner, trial);
    if (after->mismatch.found) {
        sp_world_settle(world);
        sp_world_check_layout(world, before);
        sp_world_check_layout(world, after);
    }
    return after->mismatch.found && !world->impossible;
}

bool sp_run_both(sp_runner *runner, const sp_attempt *trial) {
    return (sp_run_before(runner, trial) || (trial->may_halt_early && sp_halt_early(runner))) &&
           sp_run_after(runner, trial);
}

bool sp_input_refutes(sp_runner *runner, const sp_input *input) {
    sp_attempt trial = {.input = input, .steps = SP_REPLAY_STEPS};
    return sp_rank(runner, trial, SP_HARM_TOLERATED);
}

sp_counterexample *sp_confirm(sp_runner *runner, bool rough, double deadline) {
    sp_arena arena = {0};
    sp_input input = sp_world_export(&arena, &runner->world);
    bool holds = sp_input_refutes(runner, &input);
    if (holds && !rough) {
        sp_harm harm = runner->harm;
        sp_input simple = sp_input_copy(&arena, &input);
        sp_simplify_input(runner, &arena, &simple, deadline);
        if (sp_input_refutes(runner, &simple))
            simple = sp_world_export(&arena, &runner->world);
        if (sp_input_refutes(runner, &simple) && runner->harm == harm)
            input = simple;
        holds = sp_input_refutes(runner, &input);
    }
    sp_counterexample *counterexample = holds ? sp_explain(runner) : NULL;
    sp_arena_free(&arena);
    return counterexample;
}

static void say_why_not(const sp_runner *runner, int side, sp_comparison *comparison) {
    const sp_machine *machine = &runner->machines[side];
    const char *name = side == SP_BEFORE ? "before" : "after";
    char *text = comparison->why_not;
    size_t size = sizeof comparison->why_not;
    if (runner->world.impossible)
        (void)snprintf(text, size, "%s", runner->world.impossible);
    else if (machine->end < SP_RUN_UNDEFINED)
        (void)snprintf(text, size, "the runs show no certain difference");
    else
        (void)snprintf(text, size, "%s %s at line %u: %s", name,
                       machine->end == SP_RUN_UNDEFINED ? "may be undefined" : "stops",
                       machine->at->position.line, machine->why);
}

sp_comparison sp_replay(sp_runner *runner, const sp_func *before, const sp_func *after,
                        const sp_input *input) {
    sp_runner_load(runner, before, after);
    sp_attempt trial = {.input = input, .steps = SP_REPLAY_STEPS, .may_halt_early = true};
    sp_comparison comparison = {.runs = 1};
    if (sp_rank(runner, trial, SP_HARM_TOLERATED))
        comparison.counterexample = sp_confirm(runner, false, 0);
    comparison.before_defined = comparison.counterexample || sp_run_before(runner, &trial);
    comparison.found_at = comparison.counterexample != NULL;
    if (comparison.counterexample)
        return comparison;
    if (comparison.before_defined)
        sp_run_after(runner, &trial);
    say_why_not(runner, comparison.before_defined ? SP_AFTER : SP_BEFORE, &comparison);
    return comparison;
}

sp_comparison sp_replay_aloud(sp_runner *runner, const sp_func *before, const sp_func *after,
                              const sp_input *input, FILE *trace) {
    sp_runner_load(runner, before, after);
    sp_attempt trial = {.input = input, .steps = SP_REPLAY_STEPS, .trace = trace};
    if (sp_input_refutes(runner, input))
        trial.terms = runner->world.terms;
    (void)fputs("before:\n", trace);
    sp_comparison comparison = {.runs = 1, .before_defined = sp_run_before(runner, &trial)};
    if (comparison.before_defined)
        (void)fputs("after:\n", trace);
    if (comparison.before_defined && sp_run_after(runner, &trial)) {
        comparison.counterexample = sp_explain(runner);
    } else {
        say_why_not(runner, comparison.before_defined ? SP_AFTER : SP_BEFORE, &comparison);
    }
    return comparison;
}

static sp_observed observe(const sp_scalar *lane) {
    return (sp_observed){.bits = lane->bits,
                         .unknown = lane->flags & SP_IS_VAGUE ? ~(sp_u128)0 : lane->unknown,
                         .poison = lane->flags & SP_IS_POISON,
                         .is_pointer = lane->flags & SP_IS_POINTER};
}

sp_run sp_run_func(sp_runner *runner, const sp_func *func, const sp_input *input,
                   const sp_run_options *options) {
    sp_runner_load(runner, func, NULL);
    sp_attempt trial = {.input = input,
                        .steps = options->steps ? options->steps : SP_REPLAY_STEPS,
                        .trace = options->trace};
    sp_machine *machine = run_first(runner, &trial, options->cautious);
    sp_world_settle(&runner->world);
    sp_world_check_layout(&runner->world, machine);
    sp_run run = {machine->end, machine->why, machine->at, machine->steps, 0, NULL, NULL};
    if (runner->world.impossible) {
        run.end = machine->end = SP_RUN_UNSURE;
        run.why = machine->why = runner->world.impossible;
    }
    if (run.end == SP_RUN_RETURNED && machine->result) {
        run.result_count = machine->result_type->lane_count;
        sp_observed *result = SP_NEW_ARRAY(machine->arena, sp_observed, run.result_count);
        for (uint32_t i = 0; i < run.result_count; i++)
            result[i] = observe(&machine->result[i]);
        run.result = result;
    }
    sp_input completed = sp_world_export(machine->arena, &runner->world);
    run.input = sp_memdup(machine->arena, &completed, sizeof completed);
    runner->world.input = run.input;
    return run;
}

static sp_observed observe_byte(sp_runner *runner, uint32_t object, int64_t offset, uint32_t time) {
    sp_cell cell =
        sp_read_cell(&runner->machines[SP_BEFORE], runner->world.objects.at[object], offset, time);
    return (sp_observed){.bits = cell.bits,
                         .unknown = cell.flags & SP_IS_VAGUE ? UINT8_MAX : cell.unknown,
                         .poison = cell.poison,
                         .is_pointer = cell.flags & SP_IS_POINTER};
}

sp_observed sp_final_byte(sp_runner *runner, uint32_t object, int64_t offset) {
    return observe_byte(runner, object, offset, UINT32_MAX);
}

sp_observed sp_initial_byte(sp_runner *runner, uint32_t object, int64_t offset) {
    return observe_byte(runner, object, offset, 0);
}
