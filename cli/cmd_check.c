// `storeproof check`: pairs up the functions that it is given, or hands over to a target.
#include <stdlib.h>
#include <string.h>

#include "cli/check/checks.h"
#include "cli/check/lit.h"
#include "cli/check/steps.h"
#include "cli/machine/machine.h"
#include "core/base/words.h"

typedef SP_VEC(sp_func_pair) pair_list;

static bool add_pair(sp_arena *arena, pair_list *pairs, const sp_func *before,
                     const sp_module *module, const char *name, sp_error *error) {
    const sp_func *after = sp_module_func(module, name);
    if (!after)
        return sp_fail(error, before->position.file ? before->position.file : before->module->file,
                       before->position.line, "there is no @%s in %s to check @%s against", name,
                       module->file, before->name);
    SP_PUSH(arena, *pairs, (sp_func_pair){before, after, NULL});
    return sp_comparable(before, after, error);
}

static bool pair_by_name(sp_arena *arena, const sp_funcs *funcs, const sp_module *after,
                         pair_list *pairs, sp_error *error) {
    for (uint32_t i = 0; i < funcs->count; i++)
        if (!add_pair(arena, pairs, funcs->at[i], after, funcs->at[i]->name, error))
            return false;
    return true;
}

static bool pair_src_with_tgt(sp_arena *arena, const sp_funcs *funcs, const sp_module *module,
                              pair_list *pairs, sp_error *error) {
    for (uint32_t i = 0; i < funcs->count; i++) {
        const char *twin = sp_twin_name(arena, funcs->at[i]->name);
        if (twin && !add_pair(arena, pairs, funcs->at[i], module, twin, error))
            return false;
    }
    return pairs->count ||
           sp_fail(error, module->file, funcs->at[0]->position.line,
                   "there is no @src to check against @tgt: add them, or give a second file or "
                   "--target");
}

static void note_lone_targets(sp_report *report, sp_arena *arena, const sp_module *module) {
    for (uint32_t i = 0; i < module->funcs.count; i++) {
        const char *name = module->funcs.at[i]->name;
        const char *source = sp_starts_with(name, "tgt") ? sp_format(arena, "src%s", name + 3) : "";
        if (sp_twin_name(arena, source) && !sp_module_func(module, source))
            sp_report_omit(report, "@%s, since there is no @%s", name, source);
    }
}

// Of two files in LLVM's IR, sp_check_pairs reports these, and knows which are internal.
static void note_new_functions(sp_report *report, const sp_module *before, const sp_module *after) {
    for (uint32_t i = 0; i < after->funcs.count; i++)
        if (!sp_module_func(before, after->funcs.at[i]->name))
            sp_report_omit(report, "@%s, which only %s defines", after->funcs.at[i]->name,
                           after->file);
}

// The pairs are proved, but whoever made them hardly meant to compare nothing.
static void warn_if_all_optnone(const pair_list *pairs) {
    for (uint32_t i = 0; i < pairs->count; i++)
        if (!sp_is_skipped_as_optnone(pairs->at[i]))
            return;
    sp_warn("no change is checked: each function is optnone, which LLVM's passes skip");
}

static sp_exit check_given(const sp_options *options, sp_program *before, sp_program *after) {
    sp_arena arena = {0};
    sp_funcs funcs = {0};
    pair_list pairs = {0};
    sp_error error;
    sp_report report;
    sp_exit status = SP_EXIT_USAGE;
    if (!sp_select_funcs(&arena, sp_program_module(before, false), options->function, &funcs,
                         &error) ||
        !(before == after ? pair_src_with_tgt : pair_by_name)(
            &arena, &funcs, sp_program_module(after, false), &pairs, &error)) {
        sp_complain(&error);
    } else if (sp_report_open(&report, options, stdout)) {
        report.source = before->file;
        report.before = before;
        report.after = after;
        sp_check_pairs(&report, pairs.at, pairs.count, true);
        if (before == after && !options->function)
            note_lone_targets(&report, &arena, sp_program_module(before, false));
        else if (!options->function && !(before->llvm && after->llvm))
            note_new_functions(&report, sp_program_module(before, false),
                               sp_program_module(after, false));
        status = sp_report_close(&report);
        if (status == SP_EXIT_OK)
            warn_if_all_optnone(&pairs);
    }
    sp_arena_free(&arena);
    return status;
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
    sp_program *before = sp_load_any_program(files[0], &error);
    sp_program *after = before && two_files ? sp_load_any_program(files[1], &error) : before;
    bool is_machine = after && (before->mach || after->mach || sp_shows_steps(compiler));
    sp_exit status;
    if (!after)
        status = sp_complain(&error);
    else if (is_machine && sp_option_text(options, "smt2"))
        status = sp_refuse("--smt2 does not apply to machine code, which has a prover of its own");
    else if (options->target.text)
        status = sp_check_target(options, &options->target, before, stdout);
    else if (is_machine)
        status = sp_check_machine_pairs(options, before, after);
    else
        status = check_given(options, before, after);
    if (after != before)
        sp_program_free(after);
    sp_program_free(before);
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
