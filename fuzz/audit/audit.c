// Runs a pipeline as `check` and campaigns do: a refusal is told from a fault, and reports are
// tried.
#include "fuzz/audit/audit.h"

#include <string.h>

enum { TRIES = 8 };

typedef struct listener {
    const sp_observer *observer;
    sp_core_counts *counts;
    sp_error *error;
    bool refused;
} listener;

static bool pass_on(void *context, const sp_func *func, const sp_rewrite *rewrite) {
    const sp_observer *observer = ((listener *)context)->observer;
    return !observer || !observer->rewrote || observer->rewrote(observer->context, func, rewrite);
}

static void note_remark(void *context, const sp_func *func, const sp_remark *remark) {
    listener *l = context;
    l->counts->reports += !remark->refuses;
    if (remark->refuses && !l->refused)
        sp_fail(l->error, remark->value->position.file, remark->value->position.line,
                "%s: in @%s, %s", remark->pass->name, func->name, remark->text);
    l->refused |= remark->refuses;
}

static bool has_pass(const sp_pipeline *pipeline, const char *name) {
    const sp_pass *pass;
    for (uint32_t i = 0; (pass = sp_pipeline_pass(pipeline, i)); i++)
        if (strcmp(pass->name, name) == 0)
            return true;
    return false;
}

static bool reports_hold(const sp_pipeline *pipeline, sp_func *func, sp_error *error) {
    bool summarises = has_pass(pipeline, "access-summary"), puns = has_pass(pipeline, "type-puns");
    if (func->unsupported || (!summarises && !puns))
        return true;
    sp_audit audit = {.runner = sp_runner_new(), .tries = TRIES};
    bool holds = (!summarises || sp_audit_summary(&audit, func, error)) &&
                 (!puns || sp_audit_puns(&audit, pipeline, func, error));
    sp_runner_free(audit.runner);
    return holds;
}

sp_core_end sp_run_audited(const sp_pipeline *pipeline, sp_func *func, const sp_observer *observer,
                           sp_core_counts *counts, sp_error *error) {
    listener l = {observer, counts, error, false};
    if (!sp_pipeline_run(pipeline, func, &(sp_observer){pass_on, &l, note_remark},
                         &counts->rewrites, error))
        return SP_CORE_FAILED;
    if (l.refused)
        return SP_CORE_REFUSED;
    return reports_hold(pipeline, func, error) ? SP_CORE_RAN : SP_CORE_FAILED;
}
