#include "fuzz/triage/diagnosis.h"

#include <stdlib.h>

#include "fuzz/triage/filter_faults.h"
#include "fuzz/triage/step_faults.h"
#include "results/harm.h"

void sp_diagnosis_free(sp_diagnosis *found) {
    sp_finding_free(&found->finding);
    free(found->text);
    found->text = NULL;
}

// A fault of another kind or harm than the stored one is dropped, and the reason says so.
static bool drop_other_fault(const json_t *stored, sp_diagnosis *found) {
    const json_t *facts = found->finding.facts;
    const char *kind = sp_json_member(facts, "kind");
    if (!stored || !facts ||
        (!strcmp(sp_json_member(stored, "kind"), kind) &&
         sp_finding_harm(stored) == sp_finding_harm(facts)))
        return false;
    snprintf(found->reason, sizeof found->reason,
             "the finding's own fault no longer shows. There is another (%s, %s): to reduce that, "
             "name the file and --target",
             kind, sp_harm_name(sp_finding_harm(facts)));
    found->verdict = SP_REFUTED;
    sp_diagnosis_free(found);
    return true;
}

static bool judge_file(const sp_case *c, const json_t *like, sp_diagnosis *found, sp_error *error) {
    const sp_target *target = c->ctx->whole.target;
    sp_compiled made = {0};
    sp_compile(c->ctx, target, c->file, c->text, &made);
    sp_fault_search search = {.function = c->function, .like = like, .guarded = true};
    bool is_there = false;
    for (uint32_t i = 0; i < made.units.count; i++)
        is_there |= sp_unit_is_named(&made.units.at[i], c->function);
    // Where only the changes are listed, another compiler may have inlined it or named it
    // otherwise.
    bool lists_all = target->in_process || target->lists_every_function;
    if (!is_there && c->stored && !lists_all)
        search.function = NULL;
    *found = sp_judge_units(c->ctx, target, &made, &search);
    bool taken = made.status != SP_TARGET_REJECTED;
    if (!taken)
        *error = made.error;
    bool has_run = made.status == SP_TARGET_RAN;
    sp_compiled_free(target, &made);
    return taken && (is_there || !c->function || !lists_all || !has_run ||
                     sp_fail(error, c->file, 0, "there is no function @%s", c->function));
}

// A reduction takes the stored fault before a worse one.
static bool judge_case(const sp_case *c, bool to_reduce, sp_diagnosis *found, sp_error *error) {
    *found = (sp_diagnosis){0};
    if (!sp_shows_steps(c->ctx->whole.target->compiler))
        return sp_judge_filtered_case(c, to_reduce, found, error) || !to_reduce;
    json_t *like =
        to_reduce ? json_pack("{sO*}", "harm", json_object_get(c->stored, "harm")) : NULL;
    bool taken = sp_context_prepare(c->ctx, c->text, error) && judge_file(c, like, found, error);
    if (taken && json_object_size(like) && !found->finding.facts && found->verdict != SP_PROVED)
        taken = judge_file(c, NULL, found, error);
    json_decref(like);
    return taken;
}

bool sp_diagnose(const sp_case *c, sp_diagnosis *found, sp_error *error) {
    return judge_case(c, false, found, error);
}

bool sp_reduce_case(const sp_case *c, sp_diagnosis *found, sp_error *error) {
    if (!judge_case(c, true, found, error))
        return false;
    if (found->finding.facts && !drop_other_fault(c->stored, found) && !sp_reduce_fault(c, found)) {
        found->verdict = SP_UNKNOWN;
        snprintf(found->reason, sizeof found->reason, "the fault did not happen again");
    }
    return true;
}
