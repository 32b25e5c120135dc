#include "cli/check/excerpts.h"

#include <stdlib.h>
#include <string.h>

#include "core/text/alone.h"

static const sp_func *func_in(sp_program *program, bool bodies_used, const char *name) {
    return program ? sp_module_func(sp_program_module(program, bodies_used), name) : NULL;
}

static bool target_repeats_fault(const sp_report *report, sp_program *before, const char *name,
                                 const sp_result *result) {
    bool bodies_used = report->step->sees_callees;
    sp_target_outcome outcome = sp_target_run(report->target, report->step, before);
    bool repeats = sp_replays(func_in(before, bodies_used, name),
                              func_in(outcome.after, bodies_used, name), result);
    sp_target_outcome_free(&outcome);
    return repeats;
}

// `recheck` gives the first excerpt to the target, which may have needed what it leaves out.
static bool will_do(const sp_report *report, const sp_llvm_excerpt sides[2], const char *name,
                    const sp_result *result) {
    sp_program *programs[2] = {0};
    sp_error ignored;
    for (int i = 0; i < 2 && sides[i].text; i++)
        programs[i] = sp_program_read("excerpt", sides[i].text, strlen(sides[i].text),
                                      SP_LANGUAGE_LL, &ignored);
    bool good =
        sp_replays(func_in(programs[0], false, name), func_in(programs[1], false, name), result) &&
        (!report->target || sides[0].is_closed ||
         target_repeats_fault(report, programs[0], name, result));
    sp_program_free(programs[0]);
    sp_program_free(programs[1]);
    return good;
}

static void attach(json_t *record, const char *before, const char *after) {
    sp_record_set_private(record, "before", before);
    sp_record_set_private(record, "after", after);
}

static bool attach_llvm(const sp_report *report, sp_outlines *outlines, sp_func_pair pair,
                        const sp_result *result, json_t *record) {
    sp_program *const programs[] = {report->before, report->after};
    const char *name = pair.before->name;
    bool found = false;
    for (int with_callees = 0; with_callees < 2 && !found; with_callees++) {
        sp_llvm_excerpt sides[2];
        for (int i = 0; i < 2; i++) {
            if (!outlines->of[i])
                outlines->of[i] =
                    sp_llvm_outline_of(&outlines->arena, sp_program_text(programs[i]));
            sides[i] = sp_llvm_excerpt_of(outlines->of[i], i ? pair.after->name : name, name,
                                          with_callees);
        }
        found = will_do(report, sides, name, result);
        if (found) {
            attach(record, sides[0].text, sides[1].text);
            sp_record_set_private(record, "language", "ll");
        }
        free(sides[0].text);
        free(sides[1].text);
    }
    return found;
}

// LLVM's own text is kept where there is one, since `.ssa` does not say whose loosenesses count.
void sp_attach_excerpts(const sp_report *report, sp_outlines *outlines, sp_func_pair pair,
                        const sp_result *result, json_t *record) {
    const char *name = pair.before->name;
    bool is_llvm = report->after && report->before->llvm && report->after->llvm;
    if (is_llvm && pair.before->module->funcs.count > 1 &&
        attach_llvm(report, outlines, pair, result, record))
        return;
    if (is_llvm && report->after != report->before)
        return; // the whole files will do
    char *before = sp_func_text_alone(pair.before, name);
    char *after = sp_func_text_alone(pair.after, name);
    attach(record, before, after);
    free(before);
    free(after);
}
