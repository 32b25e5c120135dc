#include "bridge/machine/stages.h"

#include <stdlib.h>

#include "bridge/core/rewrites.h"
#include "core/base/clock.h"
#include "core/ir/validate.h"
#include "core/text/text.h"
#include "results/counterexample.h"

char *sp_any_text(sp_any_func func, const char *name) {
    if (func.ssa)
        return sp_func_text_as(func.ssa, name ? name : func.ssa->name);
    sp_mach_func renamed = *func.code;
    renamed.name = name ? name : renamed.name;
    return sp_mach_text(&renamed, 1);
}

uint32_t sp_any_size(sp_any_func func) {
    if (func.code)
        return sp_instruction_count(func.code);
    uint32_t count = 0;
    SP_EACH_BLOCK(block, func.ssa) {
        SP_EACH_VALUE(value, block) {
            count += value->op > SP_OP_GLOBAL && value->op != SP_OP_START &&
                     value->type->kind != SP_TYPE_MEMORY;
        }
    }
    return count;
}

typedef struct walker {
    const sp_stage_walk *walk;
    sp_arena arena;
    sp_mach_func shown; // as the last step left it
    bool ended;
} walker;

static bool show(walker *w, sp_stage_step step) {
    sp_error error;
    if (step.after.code && !sp_mach_validate(step.after.code, &error))
        step.invalid = error.cause;
    w->ended = !w->walk->visit(w->walk->context, &step) || step.invalid || step.obstacle;
    return !w->ended;
}

static bool show_ssa_rewrite(void *context, const sp_func *before, const sp_func *after,
                             const sp_rewrite *rewrite) {
    sp_error error;
    return show(context,
                (sp_stage_step){rewrite->pass,
                                rewrite->rule,
                                rewrite->position,
                                {.ssa = before},
                                {.ssa = after},
                                .invalid = sp_validate(after, &error) ? NULL : error.cause});
}

static bool show_peephole(walker *w, const sp_mach_func *func, const sp_pass *pass,
                          const char *rule, uint32_t line) {
    show(w,
         (sp_stage_step){pass, rule, {func->file, line}, {.code = &w->shown}, .after.code = func});
    w->shown.code.count = func->code.count;
    for (uint32_t i = 0; i < func->code.count; i++)
        w->shown.code.at[i] = func->code.at[i];
    return !w->ended;
}

static bool show_rewrite(void *context, const sp_mach_func *func, const sp_mach_rewrite *rewrite) {
    return show_peephole(context, func, rewrite->pass, rewrite->pass->rules[rewrite->rule],
                         rewrite->line);
}

static void walk_peepholes(walker *w, const sp_mach_func *first) {
    const sp_mach_pipeline *pipeline = w->walk->pipeline;
    const sp_mach_observer each = {show_rewrite, w};
    bool whole = w->walk->whole_peepholes;
    sp_mach_func func = sp_mach_copy(&w->arena, first);
    w->shown = sp_mach_copy(&w->arena, first);
    for (uint32_t i = 0; i < pipeline->stages.count && !w->ended; i++) {
        sp_mach_stage stage = pipeline->stages.at[i];
        if (sp_run_peephole(pipeline, stage, &func, whole ? NULL : &each) && whole)
            show_peephole(w, &func, stage.pass, NULL, func.line);
    }
}

static void walk_lowering(walker *w, const sp_func *func) {
    const sp_pipeline *passes = w->walk->pipeline->ssa;
    sp_func *source = sp_func_clone(func);
    sp_error error;
    sp_mach_func lowered;
    if (passes)
        sp_each_rewrite(passes, func, show_ssa_rewrite, w, &error);
    if (!w->ended) {
        bool made = (!passes || sp_pipeline_run(passes, source, NULL, NULL, &error)) &&
                    sp_lower(&w->arena, source, &lowered, &error);
        sp_stage_step step = {SP_LOWER,
                              SP_LOWER->rules[0],
                              func->position,
                              {.ssa = source},
                              {.code = made ? &lowered : NULL},
                              .obstacle = made ? NULL : error.cause};
        step.position.line = made || !error.line ? step.position.line : error.line;
        if (show(w, step) && made)
            walk_peepholes(w, &lowered);
    }
    sp_func_free(source);
}

void sp_each_stage_step(const sp_stage_walk *walk, sp_any_func func) {
    walker w = {.walk = walk};
    if (func.ssa)
        walk_lowering(&w, func.ssa);
    else
        walk_peepholes(&w, func.code);
    sp_arena_free(&w.arena);
}

static sp_step_verdict of_machine(sp_mach_result result) {
    sp_step_verdict verdict = {.plain = result.plain};
    if (result.difference) {
        verdict.counterexample = sp_mach_difference_json(result.difference);
        verdict.text = sp_mach_difference_text(result.difference);
    }
    sp_mach_difference_free(result.difference);
    return verdict;
}

static sp_step_verdict judge_ssa(sp_mach_checker *checker, const sp_stage_step *step,
                                 const sp_check_options *options) {
    if (!checker->general)
        checker->general = sp_checker_new();
    sp_step_verdict verdict = {
        .plain = sp_check(checker->general, step->before.ssa, step->after.ssa, options)};
    if (verdict.plain.counterexample) {
        verdict.counterexample = sp_counterexample_json(verdict.plain.counterexample);
        verdict.text = sp_counterexample_text(verdict.plain.counterexample);
    }
    sp_result_free(&verdict.plain);
    return verdict;
}

sp_step_verdict sp_judge_step(sp_mach_checker *checker, const sp_stage_step *step,
                              const sp_check_options *options) {
    const char *trouble = step->invalid           ? step->invalid
                          : step->obstacle        ? step->obstacle
                          : options->timeout <= 0 ? "time ran out"
                                                  : NULL;
    if (trouble) {
        sp_step_verdict verdict = {{SP_UNKNOWN, .changed = true}, .invalid = step->invalid != NULL};
        snprintf(verdict.plain.reason, sizeof verdict.plain.reason, "%.255s", trouble);
        return verdict;
    }
    if (step->after.ssa)
        return judge_ssa(checker, step, options);
    return of_machine(step->before.ssa
                          ? sp_check_lowering(checker, step->before.ssa, step->after.code, options)
                          : sp_mach_check(checker, step->before.code, step->after.code, options));
}

sp_step_verdict sp_test_step(sp_mach_checker *checker, const sp_stage_step *step, uint64_t runs) {
    if (!step->after.code || step->invalid)
        return sp_judge_step(checker, step, &(sp_check_options){.timeout = 1, .quick = true});
    sp_mach_search search = {.runs = runs, .deadline = sp_cpu_now() + 1};
    sp_mach_result result = {
        {SP_UNKNOWN, .changed = true},
        step->before.ssa ? sp_find_lowering_difference(step->before.ssa, step->after.code, &search)
                         : sp_mach_find_difference(step->before.code, step->after.code, &search)};
    if (result.difference) {
        result.plain.verdict = SP_REFUTED;
        snprintf(result.plain.reason, sizeof result.plain.reason, "%.255s",
                 result.difference->summary);
    }
    return of_machine(result);
}

void sp_step_verdict_free(sp_step_verdict *verdict) {
    json_decref(verdict->counterexample);
    free(verdict->text);
    verdict->counterexample = NULL;
    verdict->text = NULL;
}
