// The core's `lower` and its peepholes, which run in this process. A finding holds the two sides of
// the step at fault. Each run of a peephole is a coarse step, since one proof of it is quicker than
// one for each of its rewrites.
#include <stdlib.h>

#include "bridge/compiler.h"
#include "bridge/input/source.h"
#include "bridge/machine/shrink.h"
#include "bridge/machine/tools.h"
#include "core/base/format.h"
#include "core/base/version.h"
#include "core/base/words.h"
#include "core/text/text.h"
#include "fuzz/reduce/reduce.h"

#define PREFIX "core:"

enum { RUNS_BESIDE_A_PROOF = 1, RUNS_FOR_A_TEST = 8 };

// What a unit points to: a step that is given, or only the `before` of the first.
typedef struct own_unit {
    const sp_mach_pipeline *pipeline;
    sp_stage_step step;
} own_unit;

// What a compilation's units point to.
typedef struct input {
    sp_program *program;
    sp_drawn_func drawn;
} input;

static const char *passes_of(const char *target) {
    return sp_starts_with(target, PREFIX) ? target + strlen(PREFIX) : NULL;
}

static bool claims(const sp_target_spec *spec) {
    return sp_names_mach_pass(passes_of(spec->text)) || sp_text_equal(spec->language, "mach");
}

static bool open_machine(sp_target *target, sp_error *error) {
    const char *text = target->spec.text;
    if (!passes_of(text) && strcmp(text, "core") != 0)
        return sp_fail(error, NULL, 0, "only the core's peepholes take machine code, not `%s`",
                       text);
    sp_mach_target *m = target->own = SP_NEW(&target->arena, sp_mach_target);
    m->pipeline = sp_mach_pipeline_parse(passes_of(text), error);
    if (!m->pipeline)
        return false;
    target->version = SP_VERSION;
    target->in_process = true;
    target->is_one_way = m->pipeline->lowers;
    target->extension = m->pipeline->lowers ? "ssa" : "mach";
    target->reads = m->pipeline->lowers ? "ssa,ll,bc" : "mach";
    return true;
}

static void close_machine(sp_target *target) {
    sp_mach_target *m = target->own;
    if (!m)
        return;
    sp_mach_checker_close(&m->checker);
    sp_mach_pipeline_free(m->pipeline);
}

static void add_unit(const sp_target *target, sp_any_func func, sp_compiled *made) {
    own_unit own = {((sp_mach_target *)target->own)->pipeline, {.before = func}};
    sp_unit unit = {sp_any_name(func), .own = sp_memdup(&made->arena, &own, sizeof own)};
    SP_PUSH(&made->arena, made->units, unit);
}

static bool add_step(sp_compiled *made, const sp_named_pair *pair, sp_error *error) {
    own_unit *own = SP_NEW(&made->arena, own_unit);
    SP_PUSH(&made->arena, made->units, (sp_unit){pair->names[0], .is_step = true, .own = own});
    return sp_pair_with_machine(pair, &own->step, error);
}

static void compile(const sp_target *target, const char *file, const char *text,
                    sp_compiled *made) {
    input *in = made->own = SP_NEW(&made->arena, input);
    sp_any_funcs funcs = {0};
    in->program = sp_program_parse(file, text, strlen(text), &made->error);
    if (!in->program ||
        !sp_select_any_funcs(&made->arena, ((sp_mach_target *)target->own)->pipeline, in->program,
                             NULL, &funcs, &made->error))
        made->status = SP_TARGET_REJECTED;
    else if (!in->program->mach)
        sp_program_module(in->program, false)->loosenesses = 0; // they are LLVM's, not the core's
    for (uint32_t i = 0; i < funcs.count; i++)
        add_unit(target, funcs.at[i], made);
}

static sp_drawn_func drawn_for(const sp_target *target, uint64_t seed, uint64_t index) {
    return sp_draw_func_for(((sp_mach_target *)target->own)->pipeline, passes_of(target->spec.text),
                            seed, index);
}

static void draw(const sp_target *target, uint64_t seed, uint64_t index, sp_compiled *made) {
    input *in = made->own = SP_NEW(&made->arena, input);
    in->drawn = drawn_for(target, seed, index);
    add_unit(target, in->drawn.func, made);
}

static void release(sp_compiled *made) {
    input *in = made->own;
    if (!in)
        return;
    sp_program_free(in->program);
    sp_drawn_func_free(&in->drawn);
}

static const char *generate(const sp_target *target, sp_arena *arena, uint64_t seed,
                            uint64_t index) {
    sp_drawn_func drawn = drawn_for(target, seed, index);
    char *text = sp_any_text(drawn.func, NULL);
    const char *kept = sp_strdup(arena, text);
    free(text);
    sp_drawn_func_free(&drawn);
    return kept;
}

typedef struct walk {
    sp_step_visitor *visit;
    void *context;
} walk;

static bool show_step(void *context, const sp_stage_step *step) {
    const walk *w = context;
    return w->visit(w->context,
                    &(sp_step){sp_any_name(step->before), step->pass ? step->pass->name : NULL,
                               step->rule, .position = step->position,
                               .is_coarse = step->pass && !step->rule, .own = step});
}

static void each_step(const sp_unit *unit, bool coarse, sp_step_visitor *visit, void *context) {
    const own_unit *own = unit->own;
    walk w = {visit, context};
    if (unit->is_step)
        show_step(&w, &own->step);
    else
        sp_each_stage_step(&(sp_stage_walk){own->pipeline, coarse, show_step, &w},
                           own->step.before);
}

static sp_step_verdict verdict_on(sp_mach_checker *checker, const sp_stage_step *step,
                                  const sp_judging *judging) {
    if (judging->only_runs)
        return sp_test_step(checker, step, RUNS_FOR_A_TEST);
    sp_step_verdict verdict = sp_judge_step(checker, step, &judging->check);
    if (!judging->doubts || verdict.plain.verdict != SP_PROVED || !step->after.code)
        return verdict;
    sp_step_verdict second = sp_test_step(checker, step, RUNS_BESIDE_A_PROOF);
    return second.counterexample ? second : verdict;
}

static const char *cause_of(sp_arena *arena, const sp_stage_step *step,
                            const sp_step_verdict *verdict) {
    bool undefined = strcmp(sp_json_member(verdict->counterexample, "kind"), "undefined") == 0;
    const char *why = strstr(verdict->plain.reason, ": ");
    return sp_format(arena, "%s: %s", step->rule ? step->rule : "all rules",
                     verdict->invalid ? (why ? why + 2 : "the result is not valid")
                     : undefined      ? "the result is undefined"
                                      : "a value differs");
}

static sp_judged judge(const sp_target *target, const sp_step *shown, const sp_judging *judging) {
    const sp_stage_step *step = shown->own;
    sp_step_verdict verdict = verdict_on(&((sp_mach_target *)target->own)->checker, step, judging);
    sp_judged judged = {verdict.plain, step->obstacle, .text = verdict.text};
    if (!verdict.counterexample && !verdict.invalid)
        return judged;
    const char *harm = sp_json_member(verdict.counterexample, "harm");
    judged.facts =
        json_pack("{ss so ss sI so*}", "kind", verdict.invalid ? "invalid" : "miscompile", "cause",
                  sp_json_text(cause_of(&judged.arena, step, &verdict)), "harm",
                  *harm ? harm : sp_harm_name(SP_HARM_VALUE), "instructions",
                  (json_int_t)sp_any_size(step->before), "counterexample", verdict.counterexample);
    judged.sides[0] = sp_any_text(step->before, NULL);
    judged.sides[1] = sp_any_text(step->after, shown->function);
    judged.language = step->before.ssa ? "ssa" : "mach";
    if (step->pass)
        judged.alone = sp_format(&judged.arena, PREFIX "%s%s", step->pass->name,
                                 step->after.ssa ? ",lower" : "");
    return judged;
}

static bool func_fails(const sp_text_oracle *oracle, sp_any_func func) {
    char *text = sp_any_text(func, NULL);
    bool fails = oracle->fails(oracle->context, text);
    free(text);
    return fails;
}

static bool code_fails(void *oracle, const sp_mach_func *candidate) {
    return func_fails(oracle, (sp_any_func){.code = candidate});
}

static uint32_t first_failing(void *oracle, const sp_func *const *candidates, uint32_t count) {
    uint32_t index = 0;
    while (index < count && !func_fails(oracle, (sp_any_func){.ssa = candidates[index]}))
        index++;
    return index;
}

static char *reduce(const char *text, const sp_text_oracle *oracle) {
    sp_program *program = sp_program_parse("before", text, strlen(text), &(sp_error){0});
    if (!program)
        return strdup(text);
    sp_arena arena = {0};
    sp_func *ssa = NULL;
    sp_mach_func code;
    if (program->mach)
        code = sp_shrink_mach(&arena, program->mach->funcs.at[0],
                              &(sp_mach_oracle){code_fails, (void *)oracle, oracle->deadline});
    else
        ssa = sp_reduce(sp_program_module(program, false)->funcs.at[0],
                        &(sp_oracle){first_failing, NULL, (void *)oracle, oracle->deadline});
    char *reduced = sp_any_text((sp_any_func){ssa, ssa ? NULL : &code}, NULL);
    sp_func_free(ssa);
    sp_arena_free(&arena);
    sp_program_free(program);
    return reduced;
}

static const sp_tools tools = {sp_machine_print,     sp_machine_measure, sp_machine_optimize,
                               sp_machine_interpret, sp_machine_replay,  add_step};

const sp_compiler sp_machine_compiler = {
    NULL,
    claims,
    open_machine,
    close_machine,
    .pass_prefix = PREFIX,
    .source = {compile, each_step, judge, generate, reduce, .release = release, .draw = draw,
               .culprit = "core", .campaign_seconds = 1, .has_own_prover = true},
    .tools = &tools,
};
