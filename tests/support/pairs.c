#include "tests/support/pairs.h"

#include <string.h>

#include "core/base/clock.h"
#include "core/ir/cfg.h"
#include "core/text/text.h"
#include "verify/models/models.h"
#include "verify/proof.h"

enum { SEARCH_RUNS = 150, MORE_FEATURES = 12 };

// The passes that move data between objects, and those that reason across blocks.
#define AIM "dse-global,memcpyopt,call-slot"

pair_source open_pairs(sp_gen_settings settings, uint64_t seed, bool use_llvm) {
    pair_source source = {.settings = settings, .seed = seed};
    sp_error error;
    for (uint32_t i = 0; i < sp_pass_count; i++)
        source.pipelines[i] = sp_pipeline_parse(sp_passes[i].name, &error);
    if (use_llvm && sp_llvm_available(&error))
        source.llvm = sp_target_open(&(sp_target_spec){.text = "llvm:memcpyopt,dse"}, &error);
    return source;
}

void close_pairs(pair_source *source) {
    for (uint32_t i = 0; i < sp_pass_count; i++)
        sp_pipeline_free(source->pipelines[i]);
    sp_target_close(source->llvm);
}

static void note_origin(pair *made, const char *step) {
    size_t used = strlen(made->origin);
    snprintf(made->origin + used, sizeof made->origin - used, "%s%s", used ? "+" : "", step);
}

static void mutate(pair *made, uint32_t kinds, const sp_gen_settings *settings,
                   sp_choices *choices) {
    const char *name = sp_mutate(made->after, kinds, settings, choices);
    if (name)
        note_origin(made, name);
    made->right = made->right && kinds == SP_MUTATE_HARMLESS;
}

// Tries passes from a random one on, until one fires.
static void run_a_pass(pair *made, const pair_source *source, sp_choices *choices) {
    // The later ones need ops that the provers do not take directly, or change nothing.
    uint32_t count = (uint32_t)(sp_pass_named("refcount") - sp_passes);
    uint32_t first = sp_choose(choices, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t pass = (first + i) % count;
        uint64_t rewrites = 0;
        sp_error error;
        sp_pipeline_run(source->pipelines[pass], made->after, NULL, &rewrites, &error);
        if (rewrites) {
            note_origin(made, sp_passes[pass].name);
            return;
        }
    }
}

static void run_llvm(pair *made, const sp_target *llvm) {
    sp_error error;
    const sp_func *generated = made->before;
    sp_program *input = made->programs[0] = sp_target_program(llvm, &generated, 1, &error);
    if (!input)
        return;
    sp_target_outcome outcome = sp_target_run(llvm, &llvm->whole, input);
    made->programs[1] = outcome.after;
    outcome.after = NULL;
    sp_target_outcome_free(&outcome);
    if (!made->programs[1])
        return;
    sp_func **sides[] = {&made->before, &made->after};
    for (uint32_t i = 0; i < 2; i++) {
        sp_func_free(*sides[i]);
        *sides[i] = sp_func_clone(sp_module_func(sp_program_module(made->programs[i], false), "f"));
    }
    made->right = false;
    note_origin(made, "llvm");
}

pair make_pair(const pair_source *source, uint64_t index) {
    sp_choices choices = sp_choices_of_seed(source->seed, index);
    sp_gen_settings settings = source->settings;
    uint32_t way = sp_choose(&choices, 20);
    bool by_llvm = way < 3 && source->llvm, by_pass = way >= 3 && way < 7;
    if (by_llvm)
        settings.llvm_version = source->llvm->llvm_version;
    // Proofs go wrong where features meet, so half of the programs have more than usual.
    for (uint32_t left = sp_chance(&choices, 50) ? MORE_FEATURES : 0; left; left--)
        settings.required |= (sp_features)1 << sp_choose(&choices, SP_FEATURE_COUNT);
    if (by_llvm || sp_chance(&choices, 50))
        settings.aim = AIM;
    pair made = {.module = sp_generate(&settings, &choices, NULL), .right = true};
    made.before = sp_func_clone(made.module->funcs.at[0]);
    made.after = sp_func_clone(made.before);
    if (by_llvm)
        run_llvm(&made, source->llvm);
    else if (by_pass)
        run_a_pass(&made, source, &choices);
    else if (way < 9)
        mutate(&made, SP_MUTATE_HARMLESS, &settings, &choices);
    if (!*made.origin || sp_chance(&choices, 60))
        mutate(&made, SP_MUTATE_REWRITE, &settings, &choices);
    if (sp_chance(&choices, 10))
        mutate(&made, SP_MUTATE_REWRITE, &settings, &choices);
    return made;
}

void free_pair(pair *made) {
    sp_func_free(made->before);
    sp_func_free(made->after);
    sp_program_free(made->programs[0]);
    sp_program_free(made->programs[1]);
    sp_module_free(made->module);
}

void print_pair(FILE *out, const pair *made) {
    sp_func src = *made->before, tgt = *made->after;
    src.name = "src";
    tgt.name = "tgt";
    const sp_func *both[] = {&src, &tgt};
    if (src.module == tgt.module) {
        sp_print_funcs(out, both, 2);
    } else {
        sp_print_funcs(out, both, 1);
        sp_print_funcs(out, both + 1, 1);
    }
}

judges new_judges(double timeout, bool thorough) {
    return (judges){sp_solver_new(), sp_runner_new(), timeout, thorough};
}

void free_judges(judges *with) {
    sp_solver_free(with->solver);
    sp_runner_free(with->runner);
}

static bool note_difference(opinions *said, sp_counterexample *found) {
    if (!found)
        return false;
    snprintf(said->difference, sizeof said->difference, "%s", found->summary);
    sp_counterexample_free(found);
    return true;
}

opinions judge_pair(const judges *with, const pair *made) {
    sp_search_options search = {.runs = SEARCH_RUNS, .seed = 1, .rough = true};
    sp_comparison runs = sp_search(with->runner, made->before, made->after, &search);
    opinions said = {.before_defined = runs.before_defined};
    said.runs_refute = note_difference(&said, runs.counterexample);

    sp_proof_options options = {.deadline = sp_cpu_now() + with->timeout};
    sp_proof proof = sp_find_proof(with->solver, made->before, made->after, &options);
    snprintf(said.reason, sizeof said.reason, "%s", proof.reason);
    options.thorough = true;
    if (with->thorough && !proof.proved && proof.may_try_harder)
        proof = sp_find_proof(with->solver, made->before, made->after, &options);
    said.proved = proof.proved;

    sp_model_options asking = {.deadline = sp_cpu_now() + with->timeout};
    said.model_refutes =
        with->thorough &&
        note_difference(&said, sp_refute_by_model(with->solver, with->runner, made->before,
                                                  made->after, &asking));
    return said;
}

bool any_refutes(const opinions *said) {
    return said->runs_refute || said->model_refutes;
}

bool contradictory(const pair *made, const opinions *said) {
    return any_refutes(said) && (made->right || said->proved);
}

bool has_loop(const sp_func *func) {
    sp_arena arena = {0};
    bool cycle = sp_cfg_of(&arena, func).has_cycle;
    sp_arena_free(&arena);
    return cycle;
}
