// A test that cannot be read costs the others nothing, and a `RUN` line that cannot be repeated is
// `unknown`.
#include "cli/check/lit.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "bridge/llvm/lit.h"
#include "checks/target.h"
#include "cli/check/report.h"
#include "cli/common/input.h"

// For the options that the linked LLVM cannot be given.
#define USUAL_OPT "opt-22"

typedef struct suite {
    sp_report report;
    uint32_t tests, skipped, bad;
} suite;

static void announce(sp_report *report, sp_arena *arena, const char *name, const sp_lit_run *run) {
    json_decref(report->checks.shared);
    report->checks.shared =
        json_pack("{so si}", "source", sp_json_text(name), "run", (int)run->line);
    if (report->options->json)
        return;
    sp_words arguments = {run->arguments.at, run->arguments.count, 0};
    sp_print_plain(report->out, sp_format(arena, "%s:%u: %s%s%s\n", name, run->line,
                                          run->passes ? run->passes : "opt",
                                          arguments.count ? " " : "", sp_join(arena, arguments)));
}

static void check_run(sp_report *report, sp_program *program, const sp_lit_run *run) {
    sp_arena arena = {0};
    announce(report, &arena, program->file, run);
    sp_target_spec spec = report->options->target;
    sp_words arguments = sp_option_texts(&arena, report->options, "opt-arg");
    for (uint32_t i = 0; i < run->arguments.count; i++)
        SP_PUSH(&arena, arguments, run->arguments.at[i]);
    spec.text = sp_format(&arena, "llvm:%s", run->passes ? run->passes : "");
    spec.opt = spec.opt || !arguments.count ? spec.opt : USUAL_OPT;
    spec.opt_args = arguments.at;
    spec.opt_arg_count = arguments.count;
    sp_error error;
    sp_target *target =
        run->obstacle ? NULL
                      : sp_open_check_target(&spec, report->options->function, program, &error);
    if (target)
        sp_check_program(&report->checks, target, program);
    else
        sp_checks_add_unchecked(&report->checks, NULL, run->obstacle ? run->obstacle : error.cause,
                                false);
    sp_target_close(target);
    sp_arena_free(&arena);
}

static bool has_work(const sp_options *options, sp_program *program) {
    const sp_module *module = sp_program_module(program, false);
    return options->function ? sp_module_func(module, options->function) != NULL
                             : module->funcs.count > 0;
}

static void check_test(suite *s, const char *path, bool named) {
    sp_report *report = &s->report;
    sp_arena arena = {0};
    sp_error error;
    char *text = sp_load_text(path, &error);
    sp_lit_runs runs = text ? sp_lit_read(&arena, text) : (sp_lit_runs){0};
    sp_program *program = runs.count ? sp_program_of_text(path, text, &error) : NULL;
    if (!text || (runs.count && !program)) {
        sp_checks_fail(&report->checks, &error);
    } else if (!program || !has_work(report->options, program)) {
        s->skipped++;
        // In a folder, a test for another tool asks for nothing, nor one without --function's.
        if (named || (program && !report->options->function))
            sp_checks_omit(&report->checks, "%s, since %s", path,
                           program ? "it has no function to check"
                                   : "no RUN line has opt optimize it");
    } else {
        s->tests++;
        for (uint32_t i = 0; i < runs.count && !report->checks.failed; i++)
            check_run(report, program, &runs.at[i]);
    }
    s->bad += report->checks.failed;
    report->checks.failed = false;
    sp_program_free(program);
    free(text);
    sp_arena_free(&arena);
}

// As lit does, this leaves out the folders named Inputs. It follows no link to a folder, which
// might lead in a circle.
static void check_folder(suite *s, const char *folder) {
    sp_arena arena = {0};
    sp_names names = {0};
    sp_error error;
    if (!sp_disk_list(&arena, folder, &names, &error)) {
        sp_complain(&error);
        s->bad++;
    }
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    for (uint32_t i = 0; i < names.count && !sp_report_is_unheard(&s->report); i++) {
        const char *path = sp_format(&arena, "%s%s%s", folder, slash, names.at[i]);
        struct stat status;
        if (!lstat(path, &status) && S_ISDIR(status.st_mode)) {
            if (strcmp(names.at[i], "Inputs") != 0)
                check_folder(s, path);
        } else if (sp_has_extension(path, "ll") && !stat(path, &status) &&
                   S_ISREG(status.st_mode)) {
            check_test(s, path, false);
        }
    }
    sp_arena_free(&arena);
}

sp_exit sp_check_lit(const sp_options *options) {
    suite s = {0};
    sp_error error;
    if (options->target.text)
        return sp_refuse("--lit takes the passes from the RUN lines, so give no --target");
    if (!sp_llvm_available(&error))
        return sp_complain(&error);
    if (!sp_report_open(&s.report, options, stdout))
        return SP_EXIT_USAGE;
    for (uint32_t i = 0; i < options->operands.count; i++) {
        if (sp_disk_is_folder(options->operands.at[i]))
            check_folder(&s, options->operands.at[i]);
        else
            check_test(&s, options->operands.at[i], true);
    }
    if (!s.tests && !s.bad) {
        sp_fail(&error, options->operands.at[0], 0,
                "there is no lit test to check: no RUN line has opt optimize %s%s",
                options->function ? "@" : "a function", options->function ? options->function : "");
        sp_checks_fail(&s.report.checks, &error);
    }
    s.report.checks.failed |= !s.tests;
    if (s.tests && s.bad)
        sp_checks_omit(&s.report.checks, "%u of the tests, for the errors above", s.bad);
    if (!options->json && s.tests)
        printf("tests: %u checked, %u skipped, %u bad\n", s.tests, s.skipped, s.bad);
    sp_exit status = sp_report_close(&s.report);
    return s.bad && status != SP_EXIT_FOUND ? SP_EXIT_USAGE : status;
}
