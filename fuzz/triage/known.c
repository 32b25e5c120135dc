// Loads known findings, and tells whether a fault is one of them.
#include "fuzz/triage/known.h"

#include <string.h>

#include "fuzz/triage/triage.h"
#include "results/cause.h"
#include "results/counterexample.h"
#include "results/harm.h"
#include "verify/identity.h"

enum { RUNS_OF_A_HINT = 16 };

static void add_finding(void *context, const char *folder, const sp_finding *finding) {
    sp_known *known = context;
    json_t *facts = finding->facts;
    sp_finding_adopt_name(facts, known->findings);
    json_object_set(known->findings, sp_json_member(facts, "name"), facts);
    const char *function = sp_json_member(facts, "function");
    if (!*function)
        return;
    if (!json_object_get(known->folders, function))
        json_object_set_new(known->folders, function, json_array());
    json_array_append_new(json_object_get(known->folders, function),
                          json_pack("[O o]", facts, json_string_nocheck(folder)));
}

bool sp_known_add(sp_known *known, const char *path, sp_error *error) {
    if (!known->findings)
        *known = (sp_known){json_object(), json_object()};
    return sp_each_finding(path, add_finding, known, error);
}

void sp_known_free(sp_known *known) {
    json_decref(known->findings);
    json_decref(known->folders);
    *known = (sp_known){0};
}

const char *sp_known_name(const sp_known *known, const json_t *facts) {
    return json_string_value(json_object_get(sp_finding_among(facts, known->findings), "name"));
}

static bool stores_pair(const char *folder, const sp_failure *failure) {
    sp_finding finding;
    sp_error ignored; // it was whole when it was loaded
    sp_program *programs[2] = {0};
    const sp_func *funcs[2];
    bool same = sp_finding_read(folder, &finding, &ignored) &&
                sp_finding_pair(&finding, programs, funcs) &&
                sp_identical(funcs[0], failure->before) && sp_identical(funcs[1], failure->after);
    sp_program_free(programs[0]);
    sp_program_free(programs[1]);
    sp_finding_free(&finding);
    return same;
}

static bool has_pair(const sp_known *known, const json_t *facts, const sp_failure *failure) {
    size_t i;
    const json_t *entry;
    json_array_foreach(json_object_get(known->folders, failure->before->name), i, entry) {
        if (sp_findings_are_alike(facts, json_array_get(entry, 0)) &&
            stores_pair(json_string_value(json_array_get(entry, 1)), failure))
            return true;
    }
    return false;
}

typedef struct further {
    const sp_known *known;
    bool has_new;
} further;

static void note_further(void *context, sp_finding *finding) {
    further *f = context;
    f->has_new |= !sp_known_name(f->known, finding->facts);
}

static bool reduces_to_known(const sp_known *known, const json_t *facts, const sp_failure *failure,
                             double deadline) {
    sp_context_settings settings = {
        .target = failure->target,
        .check.timeout = failure->target.timeout,
    };
    sp_context ctx;
    sp_error ignored; // what cannot be told is not known
    if (!sp_context_open(&ctx, &settings, &ignored))
        return false;
    sp_fault fault = {.kind = SP_MISCOMPILE,
                      .counterexample = (sp_counterexample *)failure->counterexample,
                      .runs = RUNS_OF_A_HINT};
    sp_finding finding;
    further behind = {known, false};
    sp_triage_plan plan = {deadline, .keeps_harm = true, .also = note_further, .context = &behind};
    bool is_known = sp_triage(&ctx, failure->before, &fault, &plan, &finding) == SP_TRIAGE_FOUND &&
                    sp_findings_are_alike(facts, finding.facts) &&
                    sp_known_name(known, finding.facts) && !behind.has_new;
    sp_finding_free(&finding);
    sp_context_close(&ctx);
    return is_known;
}

static bool has_reduced_like(const sp_known *known, const json_t *facts) {
    const char *name;
    const json_t *other;
    json_object_foreach(known->findings, name, other) {
        if (json_object_get(other, "instructions") && sp_findings_are_alike(facts, other))
            return true;
    }
    return false;
}

static bool has_miscompile(const sp_known *known, const json_t *facts, const sp_failure *failure,
                           double deadline) {
    if (failure->counterexample->harm == SP_HARM_TOLERATED)
        return sp_known_name(known, facts);
    return has_pair(known, facts, failure) ||
           (failure->target.text && has_reduced_like(known, facts) &&
            reduces_to_known(known, facts, failure, deadline));
}

// A finding of `check` has the target's words in two parts, and no cause but its input.
static bool has_complaint(const sp_known *known, const json_t *facts, const sp_failure *failure) {
    sp_arena arena = {0};
    bool found = false;
    const char *name;
    const json_t *other;
    json_object_foreach(known->findings, name, other) {
        const char *errors = sp_json_member(other, "errors");
        if (!json_object_get(other, "instructions"))
            errors = sp_format(&arena, "%s\n%s", sp_json_member(other, "summary"), errors);
        found |= sp_findings_are_alike(facts, other) &&
                 sp_same_complaint(failure->kind, errors, failure->message);
    }
    sp_arena_free(&arena);
    return found;
}

bool sp_known_has(const sp_known *known, const sp_failure *failure, double deadline) {
    const sp_counterexample *found = failure->counterexample;
    json_t *facts =
        json_pack("{ss so}", "kind", sp_fault_name(found ? SP_MISCOMPILE : failure->kind), "pass",
                  sp_json_text(failure->pass ? failure->pass : ""));
    if (found)
        sp_finding_set_harm(facts, found);
    bool has = found ? has_miscompile(known, facts, failure, deadline)
                     : has_complaint(known, facts, failure);
    json_decref(facts);
    return has;
}
