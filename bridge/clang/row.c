// Clang as a target: it compiles C, and our plugin keeps each run of the watched passes as a step.
// The programs are those of bridge/c.
#include <stdlib.h>

#include "bridge/c/demo.h"
#include "bridge/c/generate/generate.h"
#include "bridge/c/program.h"
#include "bridge/c/run.h"
#include "bridge/compiler.h"
#include "bridge/llvm/watch/plugin_file.h"
#include "core/base/format.h"
#include "core/base/words.h"
#include "fuzz/reduce/lines.h"
#include "verify/identity.h"

#define NAME "clang"
// SROA and InstCombine change every function, mostly by a known looseness that is slow to judge.
#define CAMPAIGN_PASSES "dse,memcpyopt,gvn,licm,mldst-motion,loop-idiom"

enum { COMPILE_SECONDS = 120 };

typedef struct clang {
    sp_c_compiler compiler;
    const char *watched;
    sp_program *sides[2]; // of the last step, whose verdict points into them
} clang;

static bool claims(const sp_target_spec *spec) {
    return !strcmp(spec->text, NAME) || sp_starts_with(spec->text, NAME ":");
}

// It stops before the back end, whose passes are not watched.
static sp_child_result watch(const clang *own, const char *file, const char *text,
                             sp_pass_runs *runs) {
    sp_arena *arena = &runs->arena;
    sp_plugin plugin;
    if (!sp_plugin_open(&plugin, sp_format(arena, "%s," SP_WATCH_BLAME, own->watched)))
        return (sp_child_result){SP_CHILD_NOT_STARTED, .errors = "this build has no plugin for it"};
    sp_child_result ran = sp_c_compile_as(
        arena, &own->compiler,
        SP_WORDS(sp_format(arena, "-fpass-plugin=%s", plugin.path), "-fno-crash-diagnostics",
                 "-gline-tables-only", "-c", "-emit-llvm"),
        file, text);
    sp_plugin_read_log(&plugin, runs);
    sp_plugin_close(&plugin);
    return ran;
}

static bool ask_version(sp_target *target, const char *program, sp_error *error) {
    sp_child_result said = sp_child_run(&(sp_child){
        (const char *const[]){program, "-dumpversion", NULL}, .timeout = COMPILE_SECONDS});
    target->version = sp_strndup(&target->arena, said.output, strcspn(said.output, "\r\n"));
    target->title = sp_format(&target->arena, "Clang %s", target->version);
    free(said.output);
    return sp_plugin_fits(target->version) ||
           sp_fail(error, NULL, 0, "`%s` is not Clang %u: install that, or name it with --opt",
                   program, sp_llvm_built_for());
}

// Only the pipeline can tell which passes it has. The loop is for the loop passes.
static bool find_passes(const clang *own, sp_error *error) {
    sp_pass_runs runs = {0};
    sp_child_result ran =
        watch(own, "probe.c", "int g(int); void f(int n) { while (g(n)) n++; }\n", &runs);
    bool found = (runs.pipelines && runs.functions.count > runs.optnone.count) ||
                 sp_fail(error, NULL, 0, "%s does not show its passes at work%s%.800s",
                         own->compiler.program, *ran.errors ? ":\n" : "", ran.errors);
    for (char *rest = sp_strdup(&runs.arena, own->watched); found && rest;) {
        const char *name = strsep(&rest, ",");
        found =
            sp_watches_any_pass(name) || sp_has_name(&runs.passes, name) ||
            sp_fail(error, NULL, 0, "`%s` is no function or loop pass of Clang's pipeline", name);
    }
    sp_arena_free(&runs.arena);
    return found;
}

static const char *passes_for(const sp_target_spec *spec) {
    const char *colon = strchr(spec->text, ':');
    if (colon)
        return colon + 1;
    if (spec->culprit && sp_lists(CAMPAIGN_PASSES, spec->culprit))
        return spec->culprit;
    return spec->is_fuzzed ? CAMPAIGN_PASSES : SP_WATCH_MEMORY;
}

static sp_c_compiler compiler_for(sp_arena *arena, const sp_target_spec *spec) {
    return sp_c_compiler_for(arena, spec, sp_format(arena, NAME "-%u", sp_llvm_built_for()));
}

static bool open_clang(sp_target *target, sp_error *error) {
    clang *own = target->own = SP_NEW(&target->arena, clang);
    *own =
        (clang){compiler_for(&target->arena, &target->spec), .watched = passes_for(&target->spec)};
    target->aim = own->watched;
    return sp_llvm_available(error) && ask_version(target, own->compiler.program, error) &&
           find_passes(own, error);
}

static void forget_sides(clang *own) {
    for (size_t i = 0; i < SP_COUNT_OF(own->sides); i++) {
        sp_program_free(own->sides[i]);
        own->sides[i] = NULL;
    }
}

static void close_clang(sp_target *target) {
    if (target->own)
        forget_sides(target->own);
}

static sp_target_status status_of(const sp_child_result *ran) {
    if (ran->end == SP_CHILD_TIMED_OUT)
        return SP_TARGET_HUNG;
    if (ran->end == SP_CHILD_SIGNALLED || (ran->end == SP_CHILD_EXITED && ran->code > 1))
        return SP_TARGET_CRASHED;
    return ran->end == SP_CHILD_EXITED && !ran->code ? SP_TARGET_RAN : SP_TARGET_REJECTED;
}

static void compile(const sp_target *target, const char *file, const char *text,
                    sp_compiled *made) {
    sp_pass_runs runs = {.arena = made->arena};
    sp_child_result ran = watch(target->own, file, text, &runs);
    sp_arena *arena = &made->arena;
    *arena = runs.arena;
    made->status = status_of(&ran);
    made->errors = sp_strdup(arena, ran.errors);
    made->cause = sp_format(arena, "%s %s", runs.last_begun ? runs.last_begun : "the front end",
                            made->status == SP_TARGET_HUNG ? "does not end" : "crashes");
    if (made->status == SP_TARGET_REJECTED)
        sp_fail(&made->error, file, 0, "Clang refuses it:\n%.900s", ran.errors);
    for (uint32_t i = 0; made->status == SP_TARGET_RAN && i < runs.pairs.count; i++) {
        sp_pass_run *run = &runs.pairs.at[i];
        run->source = sp_strdup(arena, file);
        run->function = run->function ? run->function : "";
        SP_PUSH(arena, made->units,
                (sp_unit){run->function, NULL, true, sp_c_part_of(run->function), .own = run});
    }
}

static void each_step(const sp_unit *unit, bool coarse, sp_step_visitor *visit, void *context) {
    const sp_pass_run *run = unit->own;
    (void)coarse;
    visit(context, &(sp_step){run->function, run->pass, .position = {run->source, 0},
                              run->changes_memory, .own = run});
}

static sp_judged not_judged(const char *reason) {
    sp_judged judged = {.result = {SP_UNKNOWN, .changed = true}};
    snprintf(judged.result.reason, sizeof judged.result.reason, "%.200s", reason);
    return judged;
}

static const sp_func *side_of(const clang *own, int side, const sp_step *step, bool bodies_used) {
    return sp_module_func(sp_program_module(own->sides[side], bodies_used), step->function);
}

static sp_judged judge_sides(const clang *own, const sp_step *step, const sp_judging *judging,
                             bool bodies_used) {
    const sp_func *before = side_of(own, 0, step, bodies_used);
    const sp_func *after = side_of(own, 1, step, bodies_used);
    sp_error error;
    if (!before || !after || !sp_comparable(before, after, &error))
        return not_judged(before && after ? error.cause : "it was lost");
    sp_judged judged = sp_judge_pair(NULL, before, after, step, judging);
    judged.position = before->position;
    return judged;
}

// A proof for any callee holds for the real one, but a counterexample may not.
static sp_judged judge(const sp_target *target, const sp_step *step, const sp_judging *judging) {
    clang *own = target->own;
    const sp_pass_run *run = step->own;
    const char *texts[] = {run->before, run->after}, *names[] = {"before.ll", "after.ll"};
    sp_error error;
    forget_sides(own);
    if (!run->before || run->on_call_graph)
        return not_judged("not modelled: a pass on several functions");
    for (size_t i = 0; i < SP_COUNT_OF(texts); i++) {
        own->sides[i] =
            sp_program_read(names[i], texts[i], strlen(texts[i]), SP_LANGUAGE_LL, &error);
        if (!own->sides[i])
            return not_judged(error.cause);
    }
    sp_judged judged = judge_sides(own, step, judging, false);
    if (!judged.facts || (!sp_rests_on_module(side_of(own, 0, step, true)) &&
                          !sp_rests_on_module(side_of(own, 1, step, true))))
        return judged;
    sp_judged_free(&judged);
    return judge_sides(own, step, judging, true);
}

static const char *generate(const sp_target *target, sp_arena *arena, uint64_t seed,
                            uint64_t index) {
    return sp_c_generate_for(arena, target->aim, seed, index);
}

static void complete(const sp_target *target, sp_arena *arena, const char **reduced,
                     const char **input) {
    sp_c_complete(arena, &((const clang *)target->own)->compiler, reduced, input);
}

static sp_shown_run run(const sp_target *target, sp_arena *arena, const char *text) {
    return sp_c_run_both(arena, &((const clang *)target->own)->compiler, text);
}

static void demonstrate(sp_demo *demo) {
    sp_c_compiler compiler = compiler_for(&demo->arena, &demo->spec);
    sp_c_demonstrate(demo, &compiler);
    demo->title = "Clang";
    demo->namesakes = NAME "?(-+([0-9]))";
}

const sp_compiler sp_clang_compiler = {
    NAME "[:PASSES]",
    claims,
    open_clang,
    close_clang,
    .takes_opt = true,
    .demonstrate = demonstrate,
    .source = {compile, each_step, judge, generate, sp_reduce_lines, .assemble = sp_c_assemble,
               .complete = complete, .run = run, .extension = "c", .culprit = NAME,
               .campaign_seconds = 0.25, .sample = sp_c_sample},
};
