#include "checks/checks.h"

#include <stdarg.h>

#include "checks/excuses.h"
#include "checks/finding.h"
#include "checks/obligations.h"
#include "results/folder.h"

bool sp_checks_prepare(const sp_checks *checks, sp_error *error) {
    const sp_check_plan *plan = &checks->plan;
    if (!sp_try_baseline(plan, error) || (plan->smt2 && !sp_disk_make_folder(plan->smt2, error)) ||
        (plan->out && !sp_folder_prepare(plan->out, error)))
        return false;
    if (plan->out)
        sp_trust_target(&plan->target);
    return true;
}

void sp_checks_fail(sp_checks *checks, const sp_error *error) {
    checks->listener.complain(checks->listener.context, error);
    checks->failed = true;
}

static void tell_loss(sp_checks *checks, const sp_error *error) {
    if (!checks->lost)
        checks->listener.complain(checks->listener.context, error);
    checks->lost = true;
}

void sp_checks_close(sp_checks *checks, bool saves) {
    sp_error error;
    if (checks->records && saves && !sp_records_save(checks->records, checks->plan.out, &error))
        tell_loss(checks, &error);
    sp_records_free(checks->records);
    json_decref(checks->shared);
    sp_arena_free(&checks->filer.arena);
    sp_known_free(&checks->known);
}

void sp_checks_omit(sp_checks *checks, const char *format, ...) {
    char clause[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(clause, sizeof clause, format, args);
    va_end(args);
    checks->listener.omitted(checks->listener.context, clause);
}

const char *sp_record_target(sp_arena *arena, const sp_checks *checks, const json_t *record) {
    const char *pass = sp_json_member(record, "pass");
    const char *alone = sp_json_member(json_object_get(record, "private"), "alone");
    if (*alone || !checks->target)
        return sp_strdup(arena, alone);
    if (checks->target->compiler->pass_prefix && *pass)
        return sp_format(arena, "%s%s", checks->target->compiler->pass_prefix, pass);
    return checks->files && checks->files->step ? checks->files->step->target
                                                : checks->target->spec.text;
}

void sp_checks_keep(sp_checks *checks, json_t *record) {
    json_object_update_missing(record, checks->shared);
    if (checks->known.findings && sp_record_is_finding(record) &&
        sp_is_known_by_name(checks, record))
        json_object_set_new(record, "known", json_true());
    sp_error error;
    if (checks->plan.out && sp_record_is_finding(record) && !json_object_get(record, "finding") &&
        !sp_keep_check_finding(checks, record, &error))
        tell_loss(checks, &error);
    if (!sp_keep_obligations(checks, record, &error))
        tell_loss(checks, &error);
}

bool sp_checks_add(sp_checks *checks, json_t *record) {
    sp_checks_keep(checks, record);
    if (checks->records)
        sp_record_set(sp_record_stored(record), "source", checks->source);
    // A report names the row of a check that has no pass after its target.
    if (checks->records && checks->target && !json_object_get(record, "pass"))
        sp_record_set(sp_record_stored(record), "target", checks->target->spec.text);
    json_t *private = json_incref(json_object_get(record, "private"));
    json_object_del(record, "private");
    if (checks->records)
        sp_records_add(checks->records, record, json_object_get(private, "stored"));
    bool is_heard = checks->listener.added(checks->listener.context, record, private);
    json_decref(private);
    json_decref(record);
    return is_heard && !checks->failed;
}

void sp_checks_add_unchecked(sp_checks *checks, const char *pass, const char *reason,
                             bool inherited) {
    json_t *record = sp_record_new(SP_WHOLE_UNIT, pass, NULL);
    if (inherited)
        json_object_set_new(record, "inherited", json_true());
    sp_record_set(record, "reason", reason);
    sp_checks_add(checks, record);
}
