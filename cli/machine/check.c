// `storeproof check` on pairs of which the second is machine code.
#include "cli/check/steps.h"
#include "cli/common/output.h"
#include "cli/machine/machine.h"

static bool pair_up(sp_compiled *pairs, sp_program *before, const sp_program *after,
                    const char *function, sp_error *error) {
    sp_arena *arena = &pairs->arena;
    sp_any_funcs funcs = {0};
    if (!sp_select_any_funcs(arena, before, function, &funcs, error))
        return false;
    for (uint32_t i = 0; i < funcs.count; i++) {
        const char *name = sp_any_name(funcs.at[i]);
        const char *twin = before == after ? sp_twin_name(arena, name) : name;
        if (!twin)
            continue;
        sp_mach_unit *own = SP_NEW(arena, sp_mach_unit);
        if (!sp_pair_with_machine(funcs.at[i], after, twin, &own->step, error))
            return false;
        SP_PUSH(arena, pairs->units, (sp_unit){name, .is_step = true, .own = own});
    }
    return pairs->units.count || sp_fail(error, before->file, 0,
                                         "there is no @src to check against @tgt: add them, or "
                                         "give a second file or --target");
}

sp_exit sp_check_machine_pairs(const sp_options *options, sp_program *before, sp_program *after) {
    if (!before->mach && options->check.equivalent)
        return sp_refuse("--equivalent does not apply between SSA and machine code");
    sp_error error;
    sp_compiled pairs = {0};
    sp_report report;
    sp_exit status = SP_EXIT_USAGE;
    // It runs no pass, and lends the machine's checker.
    sp_target *target = sp_target_open(&(sp_target_spec){"core", .language = "mach"}, &error);
    if (!target || !pair_up(&pairs, before, after, options->function, &error)) {
        sp_complain(&error);
    } else if (sp_report_open(&report, options, stdout)) {
        report.source = before->file;
        report.before = before;
        sp_check_units(&report, target, &pairs, NULL);
        status = sp_report_close(&report);
    }
    sp_target_close(target);
    sp_arena_free(&pairs.arena);
    return status;
}
