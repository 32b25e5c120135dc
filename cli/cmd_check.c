// `storeproof check`: pairs up the functions that it is given, or hands over to a target.
#include <stdlib.h>
#include <string.h>

#include "cli/check/checks.h"
#include "cli/check/lit.h"
#include "cli/check/steps.h"
#include "core/base/words.h"

typedef SP_VEC(sp_func_pair) pair_list;

// Two files, or one twice, and their pairs: as functions in our IR, or else as a compiler's steps.
typedef struct given {
    sp_program *files[2];
    sp_target *target; // runs no pass, and judges the steps; NULL where there are none
    pair_list pairs;
    sp_compiled steps; // its arena is for all of this
} given;

static bool add_pair(given *g, const char *name, const char *twin, sp_error *error) {
    if (g->target)
        return g->target->compiler->tools->add_step(
            &g->steps, &(sp_named_pair){{g->files[0], g->files[1]}, {name, twin}}, error);
    const sp_func *before = sp_module_func(sp_program_module(g->files[0], false), name);
    const sp_func *after = sp_module_func(sp_program_module(g->files[1], false), twin);
    if (!after)
        return sp_fail(error, before->position.file ? before->position.file : before->module->file,
                       before->position.line, "there is no @%s in %s to check @%s against", twin,
                       g->files[1]->file, name);
    SP_PUSH(&g->steps.arena, g->pairs, (sp_func_pair){before, after, NULL});
    return sp_comparable(before, after, error);
}

static bool pair_up(given *g, const char *function, sp_error *error) {
    sp_arena *arena = &g->steps.arena;
    sp_names names = {0};
    if (!sp_select_names(arena, g->files[0], function, &names, error))
        return false;
    for (uint32_t i = 0; i < names.count; i++) {
        const char *twin =
            g->files[0] == g->files[1] ? sp_twin_name(arena, names.at[i]) : names.at[i];
        if (twin && !add_pair(g, names.at[i], twin, error))
            return false;
    }
    if (g->pairs.count || g->steps.units.count)
        return true;
    const sp_func *first =
        g->target ? NULL : sp_module_func(sp_program_module(g->files[0], false), names.at[0]);
    return sp_fail(error, g->files[0]->file, first ? first->position.line : 0,
                   "there is no @src to check against @tgt: add them, or give a second file or "
                   "--target");
}

// Of two files in LLVM's IR, sp_check_pairs reports these, and knows which are internal.
static void note_unpaired(sp_report *report, given *g) {
    sp_arena *arena = &g->steps.arena;
    bool is_one_file = g->files[0] == g->files[1];
    sp_names names[2] = {0};
    sp_map had = {0};
    if (!is_one_file && g->files[0]->llvm && g->files[1]->llvm)
        return;
    for (int side = 0; side < 2; side++)
        sp_select_names(arena, g->files[side], NULL, &names[side], &(sp_error){0});
    for (uint32_t i = 0; i < names[0].count; i++)
        sp_add_name(arena, &had, names[0].at[i]);
    for (uint32_t i = 0; i < names[1].count; i++) {
        const char *name = names[1].at[i];
        const char *source = sp_starts_with(name, "tgt") ? sp_format(arena, "src%s", name + 3) : "";
        if (!sp_has_name(&had, name))
            sp_report_omit(report, "@%s, which only %s defines", name, g->files[1]->file);
        else if (is_one_file && sp_twin_name(arena, source) && !sp_has_name(&had, source))
            sp_report_omit(report, "@%s, since there is no @%s", name, source);
    }
}

// The pairs are proved, but whoever made them hardly meant to compare nothing.
static void warn_if_all_optnone(const pair_list *pairs) {
    for (uint32_t i = 0; i < pairs->count; i++)
        if (!sp_is_skipped_as_optnone(pairs->at[i]))
            return;
    sp_warn("no change is checked: each function is optnone, which LLVM's passes skip");
}

static sp_exit check_pairs(const sp_options *options, given *g) {
    sp_report report;
    if (!sp_report_open(&report, options, stdout))
        return SP_EXIT_USAGE;
    report.source = g->files[0]->file;
    report.before = g->files[0];
    report.after = g->target ? NULL : g->files[1];
    if (g->target)
        sp_check_units(&report, g->target, &g->steps, NULL);
    else
        sp_check_pairs(&report, g->pairs.at, g->pairs.count, true);
    if (!options->function)
        note_unpaired(&report, g);
    sp_exit status = sp_report_close(&report);
    if (status == SP_EXIT_OK && g->pairs.count)
        warn_if_all_optnone(&g->pairs);
    return status;
}

static sp_exit check_programs(const sp_options *options, given *g) {
    sp_target_spec spec = options->target;
    spec.text = spec.text ? spec.text : sp_built_in(NULL, NULL, NULL).text;
    spec.language = sp_language_of_pair(g->files);
    const sp_compiler *row = sp_compiler_for(&spec);
    if (row && row->source.has_own_prover && sp_option_text(options, "smt2"))
        return sp_refuse("--smt2 does not apply to machine code, which has a prover of its own");
    if (options->target.text)
        return sp_check_target(options, &options->target, g->files[0], stdout);
    if (options->check.equivalent && sp_program_is_ir(g->files[0]) &&
        !sp_program_is_ir(g->files[1]))
        return sp_refuse("--equivalent does not apply between SSA and machine code");
    sp_error error;
    bool ready = (!sp_shows_steps(row) || (g->target = sp_target_open(&spec, &error))) &&
                 pair_up(g, options->function, &error);
    return ready ? check_pairs(options, g) : sp_complain(&error);
}

static sp_exit check_own_language(const sp_options *options) {
    sp_error error;
    const char *path = options->operands.at[0];
    char *text = sp_load_text(path, &error);
    sp_exit status =
        text ? sp_check_source(options, &options->target, path, text, stdout) : sp_complain(&error);
    free(text);
    return status;
}

static sp_exit check_files(const sp_options *options) {
    const char **files = options->operands.at;
    bool two_files = options->operands.count == 2;
    if (options->operands.count > 2)
        return sp_refuse("unexpected argument `%s`: only --lit takes more than two", files[2]);
    if (two_files && options->target.text)
        return sp_refuse("--target makes the second file, so give only one");
    const sp_compiler *compiler = sp_compiler_for(&options->target);
    if (sp_option_text(options, "baseline") &&
        (!compiler || !compiler->baseline || sp_shows_steps(compiler)))
        return sp_refuse("--baseline needs --lit, or a target of the form llvm:PASSES");
    if (compiler && compiler->source.extension)
        return check_own_language(options);
    if (two_files && !strcmp(files[0], "-") && !strcmp(files[1], "-"))
        return sp_refuse("only one file can be standard input");
    if (!options->target.text && (options->target.opt || options->target.opt_arg_count))
        return sp_refuse("--opt and --opt-arg need --target llvm:PASSES");
    sp_error error;
    given g = {.files = {sp_load_any_program(files[0], &error)}};
    g.files[1] = g.files[0] && two_files ? sp_load_any_program(files[1], &error) : g.files[0];
    sp_exit status = g.files[1] ? check_programs(options, &g) : sp_complain(&error);
    if (two_files)
        sp_program_free(g.files[1]);
    sp_program_free(g.files[0]);
    sp_target_close(g.target);
    sp_arena_free(&g.steps.arena);
    return status;
}

// Whoever names a pair wants to know of any difference, so only a suite tolerates some by default.
static sp_exit run_check(const sp_options *options) {
    if (sp_option_text(options, "passes") && !options->target.text)
        return sp_refuse(SP_TARGET_NAMES_ITS_PASSES);
    if (sp_option_text(options, "lit"))
        return sp_check_lit(options);
    sp_options strict = *options;
    strict.target.passes = sp_option_text(options, "passes");
    if (!options->has_fail_on)
        strict.fail_on = SP_ALL_HARMS;
    return check_files(&strict);
}

const sp_command sp_command_check = {
    .name = "check",
    .summary = "prove or refute that optimized code refines the original",
    .usage = "BEFORE AFTER\nFILE\nFILE --target T\n--lit PATH...",
    .details = "With two files, checks each function of BEFORE against its namesake in AFTER.\n"
               "With one, checks @src against @tgt. With a target, optimizes FILE and checks\n"
               "each rewrite of the core, each pass of LLVM, or the output of a command.\n"
               "llvm:default<O2> and its kin are checked pass by pass as they really run, and\n"
               "llvm:memory is each run in default<O2> that changes loads or stores.\n"
               "Files are .ssa, .ll, .bc or .mach, and - is standard input.\n\n"
               "Any refutation of a file fails, and with --lit any but a tolerated one; --fail-on\n"
               "changes that. Whatever is not proved gets one line on standard error.\n\n"
               "Exit status: 0 all proved; 1 a refutation fails, or the target did;\n"
               "2 bad usage or input; 3 nothing fails, but something is not proved.\n",
    .options =
        (const sp_option[]){
            {"lit", NULL, "check lit tests, or folders of them, under their RUN lines", 0, 0},
            {"known", "DIR", "do not fail on the faults that DIR holds; may be repeated", 0, 0},
            {"baseline", "OPT", "do not fail on what this opt does too", 0, 0},
            {"passes", "memory|all|NAMES", "with --target go: which to check (default memory)", 0,
             0},
            {"smt2", "DIR", "write each proof's obligations there as SMT-LIB", 0, 0},
            {0}},
    .common = SP_USES_ALL,
    .min_operands = 1,
    .max_operands = UINT32_MAX,
    .run = run_check,
};
