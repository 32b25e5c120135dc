#include "fuzz/triage/stepwise.h"

#include "bridge/llvm/runs/units.h"

bool sp_can_prove_stepwise(const sp_context *ctx) {
    const sp_target *target = ctx->whole.target;
    return target->takes_plugin && target->steps.count == 1 && target->steps.at[0].watched;
}

typedef struct proving {
    sp_judging judging;
    const sp_source_part *part;
    bool holds;
} proving;

static bool prove_step(void *context, const sp_step *step) {
    proving *p = context;
    sp_judged judged = p->part->judge(NULL, step, &p->judging);
    p->holds = judged.result.verdict == SP_PROVED;
    sp_judged_free(&judged);
    return p->holds;
}

// The module has one function to speak of, so a run on all of it is a run on that.
static bool proves_runs(sp_context *ctx, sp_pass_runs *runs, const char *name,
                        sp_check_options limits) {
    for (uint32_t i = 0; i < runs->pairs.count; i++) {
        runs->pairs.at[i].on_call_graph |= !runs->pairs.at[i].function;
        runs->pairs.at[i].function = name;
    }
    sp_compiled made = {0};
    sp_add_runs(&made, ctx->whole.target, runs->pairs.at, runs->pairs.count);
    proving p = {{&ctx->checker, .check = limits}, made.part, true};
    for (uint32_t i = 0; i < made.units.count && p.holds; i++) {
        sp_pulse_set(ctx->pulse, SP_CHECKING, limits.timeout + SP_PATIENCE_SECONDS);
        made.part->each_step(&made.units.at[i], false, prove_step, &p);
    }
    sp_compiled_free(NULL, &made);
    return p.holds;
}

bool sp_prove_stepwise(sp_context *ctx, const sp_func *func, const sp_effort *effort) {
    const sp_target *target = ctx->whole.target;
    sp_check_options limits = ctx->settings.check;
    limits.timeout = effort->seconds > 0 ? effort->seconds : limits.timeout;
    limits.quick = effort->quick;
    limits.no_vacuity_check = true;
    sp_error ignored;
    sp_pass_runs runs = {0};
    sp_program *program = sp_target_program(target, &func, 1, &ignored);
    sp_pulse_set(ctx->pulse, SP_IN_TARGET, 2 * target->spec.timeout + SP_PATIENCE_SECONDS);
    sp_target_outcome outcome = program
                                    ? sp_target_watch(target, &target->steps.at[0], program, &runs)
                                    : (sp_target_outcome){0};
    bool proved = outcome.after && runs.pipelines && proves_runs(ctx, &runs, func->name, limits);
    sp_pulse_set(ctx->pulse, SP_CHECKING, SP_PATIENCE_SECONDS);
    sp_target_outcome_free(&outcome);
    sp_program_free(program);
    sp_arena_free(&runs.arena);
    return proved;
}

// SP_HARMS where runs show none.
static uint32_t harm_alone(sp_context *ctx, const sp_subject *pass, const sp_pass_run *run) {
    enum { RUNS = 256 };
    sp_trial trial;
    sp_try_text(ctx, pass, "before.ll", run->before, run->function, &trial);
    sp_fault fault = trial.end == SP_TARGET_RAN
                         ? sp_judge(ctx, &trial, 0, &(sp_effort){.runs = RUNS})
                         : (sp_fault){0};
    uint32_t harm = fault.kind ? sp_fault_harm(&fault) : SP_HARMS;
    sp_fault_free(&fault);
    sp_trial_free(&trial);
    return harm;
}

static bool comes_again(const sp_context *ctx, uint32_t index) {
    for (uint32_t i = index + 1; i < ctx->passes.count; i++)
        if (!strcmp(ctx->passes.at[i].text, ctx->passes.at[index].text))
            return true;
    return false;
}

const sp_subject *sp_locate_fault(sp_context *ctx, sp_program *program, const char *function,
                                  sp_arena *arena, const char **input) {
    const sp_target *target = ctx->whole.target;
    if (!program->llvm || target->steps.count != 1 || !target->steps.at[0].watched)
        return NULL;
    sp_pass_runs runs = {0};
    sp_target_outcome outcome = sp_target_watch(target, &target->steps.at[0], program, &runs);
    const sp_subject *found = NULL;
    uint32_t worst = SP_HARM_TOLERATED; // which the whole may still outdo
    for (uint32_t i = 0; outcome.after && i < runs.pairs.count && worst != SP_HARM_VALUE; i++) {
        const sp_pass_run *run = &runs.pairs.at[i];
        if (!run->function || !run->before || run->on_call_graph ||
            (function && strcmp(function, run->function) != 0))
            continue;
        for (uint32_t j = 0; j < ctx->passes.count; j++) {
            const sp_subject *pass = &ctx->passes.at[j];
            uint32_t harm = strcmp(pass->pass, run->pass) != 0 || comes_again(ctx, j)
                                ? SP_HARMS
                                : harm_alone(ctx, pass, run);
            if (harm >= worst)
                continue;
            worst = harm;
            found = pass;
            *input = sp_strdup(arena, run->before);
        }
    }
    sp_target_outcome_free(&outcome);
    sp_arena_free(&runs.arena);
    return found;
}
