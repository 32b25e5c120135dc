#include "cli/check/target.h"

#include "checks/target.h"

static bool can_check(const sp_options *options, const sp_target *target, const char *text,
                      sp_error *error) {
    const sp_source_part *row = &target->compiler->source;
    if (target->is_one_way && options->check.equivalent)
        return sp_fail(error, NULL, 0, "--equivalent does not apply to `lower` or llc");
    return !row->prepare || row->prepare(target, text, error);
}

sp_exit sp_check_source(const sp_options *options, const sp_target_spec *spec, const char *file,
                        const char *text, FILE *out) {
    sp_error error;
    sp_report report;
    sp_exit status = SP_EXIT_USAGE;
    sp_target *target = sp_target_open(spec, &error);
    if (!target || !can_check(options, target, text, &error)) {
        sp_complain(&error);
    } else if (sp_report_open(&report, options, out)) {
        report.shown = target->compiler->source.extension ? SP_SHOW_UNPROVED : SP_SHOW_ALL;
        if (!sp_check_text_under(&report.checks, target, file, text) && !report.checks.failed)
            sp_warn(SP_NOTHING_CHANGED);
        status = sp_report_close(&report);
    }
    sp_target_close(target);
    return status;
}

sp_exit sp_check_target(const sp_options *options, const sp_target_spec *spec, sp_program *program,
                        FILE *out) {
    sp_target_spec for_input = *spec;
    for_input.language = sp_program_extension(program);
    if (sp_shows_steps(sp_compiler_for(&for_input)))
        return sp_check_source(options, &for_input, program->file, sp_program_text(program), out);
    sp_error error;
    sp_target *target = sp_open_check_target(spec, options->function, program, &error);
    if (!target)
        return sp_complain(&error);
    sp_report report;
    sp_exit status = SP_EXIT_USAGE;
    if (sp_report_open(&report, options, out)) {
        sp_check_program(&report.checks, target, program);
        status = sp_report_close(&report);
    }
    sp_target_close(target);
    return status;
}
