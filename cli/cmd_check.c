// `storeproof check`: pairs up the functions that it is given, or hands over to a target.
#include <stdlib.h>
#include <string.h>

#include "checks/pairs.h"
#include "cli/check/lit.h"
#include "cli/check/target.h"
#include "cli/common/input.h"

static sp_exit check_given(const sp_options *options, sp_given *g) {
    sp_report report;
    if (!sp_report_open(&report, options, stdout))
        return SP_EXIT_USAGE;
    sp_check_given(&report.checks, g);
    sp_exit status = sp_report_close(&report);
    // The pairs are proved, but whoever made them hardly meant to compare nothing.
    if (status == SP_EXIT_OK && sp_is_all_optnone(g))
        sp_warn("no change is checked: each function is optnone, which LLVM's passes skip");
    return status;
}

static sp_exit check_programs(const sp_options *options, sp_given *g) {
    sp_target_spec spec = options->target;
    spec.text = spec.text ? spec.text : sp_built_in(NULL, NULL, NULL).text;
    spec.language = sp_language_of_pair((sp_program *[]){g->files.before, g->files.after});
    const sp_compiler *row = sp_compiler_for(&spec);
    if (row && row->source.has_own_prover && sp_option_text(options, "smt2"))
        return sp_refuse("--smt2 does not apply to machine code, which has a prover of its own");
    if (options->target.text)
        return sp_check_target(options, &options->target, g->files.before, stdout);
    if (options->check.equivalent && sp_program_is_ir(g->files.before) &&
        !sp_program_is_ir(g->files.after))
        return sp_refuse("--equivalent does not apply between SSA and machine code");
    sp_error error;
    bool ready = (!sp_shows_steps(row) || (g->target = sp_target_open(&spec, &error))) &&
                 sp_pair_up(g, options->function, &error);
    return ready ? check_given(options, g) : sp_complain(&error);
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
    sp_given g = {.files.before = sp_load_any_program(files[0], &error)};
    g.files.after =
        g.files.before && two_files ? sp_load_any_program(files[1], &error) : g.files.before;
    sp_exit status = g.files.after ? check_programs(options, &g) : sp_complain(&error);
    if (two_files)
        sp_program_free(g.files.after);
    sp_program_free(g.files.before);
    sp_target_close(g.target);
    sp_pair_files_free(&g.files);
    sp_arena_free(&g.pairs.arena);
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
