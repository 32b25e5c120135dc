// A coarse step is proved as a whole. Only where that fails are its parts taken one by one.
#include "fuzz/triage/step_faults.h"

#include <stdlib.h>

#include "core/base/format.h"
#include "fuzz/triage/write_up.h"
#include "results/harm.h"

// A compiler in a process of its own has its own limit, which is shorter.
static const double COMPILE_SECONDS = 300;

typedef struct examination {
    sp_context *ctx;
    const sp_target *target;
    const sp_fault_search *search;
    sp_diagnosis found;
    bool doubts_step; // the last was coarse, and is not proved
} examination;

void sp_compile(sp_context *ctx, const sp_target *target, const char *file, const char *text,
                sp_compiled *made) {
    sp_pulse_set(ctx->pulse, SP_IN_TARGET, COMPILE_SECONDS);
    target->compiler->source.compile(target, file, text, made);
}

// SP_HARMS, which is milder than any, where there is no fault.
static uint32_t harm_of(const json_t *facts) {
    return facts ? sp_finding_harm(facts) : SP_HARMS;
}

static bool fits(const json_t *like, const char *key, const char *text) {
    return !*sp_json_member(like, key) || !strcmp(sp_json_member(like, key), text);
}

static bool counts(const examination *e, const json_t *facts) {
    const json_t *like = e->search->like;
    return facts && harm_of(facts) < harm_of(e->found.finding.facts) &&
           fits(like, "cause", sp_json_member(facts, "cause")) &&
           fits(like, "harm", sp_harm_name(sp_finding_harm(facts)));
}

static bool is_final(const examination *e) {
    const json_t *facts = e->found.finding.facts;
    return facts && (json_object_get(e->search->like, "harm") || harm_of(facts) == SP_HARM_VALUE);
}

// Takes over the facts.
static void take_fault(examination *e, json_t *facts, const char *language) {
    const sp_target *target = e->target;
    sp_diagnosis_free(&e->found);
    e->found.finding.facts = facts;
    e->found.alone[0] = 0;
    json_object_update_new(facts, json_pack("{si ss so so ss*}", "format", SP_FINDING_FORMAT,
                                            "language", language, "target",
                                            sp_json_text(e->ctx->whole.text), "version",
                                            sp_json_text(target->version), "arch", target->arch));
    sp_note_opt(facts, &target->spec);
    sp_finding_christen(facts);
    snprintf(e->found.reason, sizeof e->found.reason, "%s", sp_json_member(facts, "summary"));
}

static void take_step(examination *e, const sp_step *step, sp_judged *judged) {
    const sp_compiler *row = e->target->compiler;
    json_t *facts = json_incref(judged->facts);
    sp_position at = judged->position.line ? judged->position : step->position;
    json_object_update_new(facts,
                           json_pack("{so ss* so so*}", "pass", sp_json_text(step->pass), "rule",
                                     step->rule, "summary", sp_json_text(judged->result.reason),
                                     "reversed", judged->result.reversed ? json_true() : NULL));
    if (row->source.extension)
        json_object_update_new(
            facts, json_pack("{so so* so* si}", "function", sp_json_text(step->function), "package",
                             step->package ? sp_json_text(step->package) : NULL, "file",
                             at.file ? sp_json_text(at.file) : NULL, "line", (int)at.line));
    if (row->pass_prefix)
        json_object_set_new(facts, "reduced_target",
                            json_sprintf("%s%s", row->pass_prefix, step->pass));
    take_fault(e, facts, row->source.extension ? row->source.extension : judged->language);
    snprintf(e->found.alone, sizeof e->found.alone, "%s", judged->alone ? judged->alone : "");
    e->found.verdict = judged->result.verdict;
    e->found.text = judged->text;
    e->found.finding.texts[SP_FILE_BEFORE] = judged->sides[0];
    e->found.finding.texts[SP_FILE_AFTER] = judged->sides[1];
    judged->text = judged->sides[0] = judged->sides[1] = NULL;
}

static bool examine_step(void *context, const sp_step *step) {
    examination *e = context;
    const sp_fault_search *search = e->search;
    const sp_source_part *row = &e->target->compiler->source;
    if (!fits(search->like, "pass", step->pass))
        return true;
    sp_judging judging = {&e->ctx->checker, e->ctx->settings.check, search->only_runs, true,
                          .wants_sides = !row->extension};
    judging.check.quick = search->quick || step->is_coarse;
    judging.check.no_solver = search->only_runs;
    judging.check.no_vacuity_check = true;
    sp_pulse_set(e->ctx->pulse, SP_CHECKING, judging.check.timeout + SP_PATIENCE_SECONDS);
    sp_judged judged = row->judge(e->target, step, &judging);
    sp_verdict said = judged.result.verdict;
    // A campaign's totals could not say what a proof takes on trust.
    bool only_tested = said == SP_PROVED ? judged.assumes != NULL
                                         : (search->only_runs || judged.is_tested) && !judged.facts;
    e->found.steps++;
    e->found.proved += said == SP_PROVED && !only_tested;
    e->found.tested += judged.is_tested;
    e->found.ran &= !judged.is_refused;
    e->doubts_step = step->is_coarse && said != SP_PROVED && !only_tested;
    if (!e->doubts_step)
        sp_tally_note(search->tally, step->pass, only_tested ? SP_ONLY_TESTED : said,
                      judged.result.reason);
    if (counts(e, judged.facts)) {
        take_step(e, step, &judged);
    } else if (!e->found.finding.facts && said < e->found.verdict) {
        e->found.verdict = said;
        memcpy(e->found.reason, judged.result.reason, sizeof e->found.reason);
    }
    sp_judged_free(&judged);
    sp_pulse_set(e->ctx->pulse, SP_IN_TARGET, e->target->spec.timeout);
    return !is_final(e) && !e->doubts_step;
}

static bool skip_step(void *context, const sp_step *step) {
    (void)context, (void)step;
    return true;
}

typedef struct rehearsal {
    const sp_target *target;
    const sp_unit *unit;
} rehearsal;

static int rehearse(void *context) {
    const rehearsal *r = context;
    r->target->compiler->source.each_step(r->unit, true, skip_step, NULL);
    return 0;
}

static void take_failure(examination *e, const sp_compiled *made) {
    json_t *facts = sp_compiled_fault(e->target, made);
    e->found.verdict = e->found.finding.facts ? e->found.verdict : SP_UNKNOWN;
    if (counts(e, facts))
        take_fault(e, facts, e->target->extension);
    else
        json_decref(facts);
}

static bool survives(examination *e, const sp_unit *unit) {
    double seconds = e->target->spec.timeout;
    sp_pulse_set(e->ctx->pulse, SP_IN_TARGET, seconds + SP_PATIENCE_SECONDS);
    sp_child_result child = sp_child_run(&(sp_child){
        .body = rehearse, .context = &(rehearsal){e->target, unit}, .timeout = seconds});
    free(child.output);
    if (child.end == SP_CHILD_NOT_STARTED || !child.code)
        return true;
    bool hung = child.end == SP_CHILD_TIMED_OUT;
    take_failure(e, &(sp_compiled){.status = hung ? SP_TARGET_HUNG : SP_TARGET_CRASHED,
                                   .cause = hung ? "the passes do not end"
                                                 : "the passes crash, or run out of memory"});
    return false;
}

static void examine_unit(examination *e, const sp_unit *unit) {
    const sp_source_part *row = &e->target->compiler->source;
    if (e->target->in_process && (e->search->guarded || e->ctx->guarded) && !survives(e, unit))
        return;
    examination coarse = {e->ctx, e->target, e->search, .found = {SP_PROVED, .ran = true}},
                fine = coarse;
    sp_pulse_set(e->ctx->pulse, SP_IN_TARGET, e->target->spec.timeout);
    row->each_step(unit, true, examine_step, &coarse);
    if (coarse.doubts_step)
        row->each_step(unit, false, examine_step, &fine);
    bool is_fine = coarse.doubts_step &&
                   harm_of(fine.found.finding.facts) <= harm_of(coarse.found.finding.facts);
    sp_diagnosis_free(is_fine ? &coarse.found : &fine.found);
    sp_diagnosis now = is_fine ? fine.found : coarse.found, sum = e->found;
    bool is_worse = harm_of(now.finding.facts) < harm_of(sum.finding.facts) ||
                    (!sum.finding.facts && now.verdict < sum.verdict);
    e->found = is_worse ? now : sum;
    e->found.steps = sum.steps + now.steps;
    e->found.proved = sum.proved + now.proved;
    e->found.tested = sum.tested + now.tested;
    e->found.ran = sum.ran && now.ran;
    sp_diagnosis_free(is_worse ? &sum : &now);
}

sp_diagnosis sp_judge_units(sp_context *ctx, const sp_target *target, const sp_compiled *made,
                            const sp_fault_search *search) {
    examination e = {ctx, target, search,
                     .found = {SP_PROVED, .ran = made->status == SP_TARGET_RAN}};
    if (!e.found.ran)
        take_failure(&e, made);
    for (uint32_t i = 0; i < made->units.count && !is_final(&e); i++) {
        const sp_unit *unit = &made->units.at[i];
        if ((!search->in_one_program || unit->program == search->program) &&
            sp_unit_is_named(unit, search->function))
            examine_unit(&e, unit);
    }
    sp_pulse_set(ctx->pulse, SP_CHECKING, SP_PATIENCE_SECONDS);
    e.found.changed = e.found.steps;
    return e.found;
}

static bool other_build_has(const sp_context *ctx, const char *text, const json_t *facts) {
    const char *argv[] = {ctx->settings.baseline, "check", "--json", "--jobs=1", "--target",
                          ctx->whole.text,        "-",     NULL};
    sp_pulse_set(ctx->pulse, SP_CHECKING, COMPILE_SECONDS + SP_PATIENCE_SECONDS);
    sp_child_result said = sp_child_run(
        &(sp_child){argv, .input = text, .input_size = strlen(text), .timeout = COMPILE_SECONDS});
    bool has = false;
    for (char *rest = said.output; rest && !has;) {
        json_t *record = json_loads(strsep(&rest, "\n"), 0, NULL);
        const char *kind = json_object_get(record, "counterexample")
                               ? sp_fault_name(SP_MISCOMPILE)
                               : sp_json_member(record, "kind");
        has = !strcmp(kind, sp_json_member(facts, "kind")) &&
              fits(record, "pass", sp_json_member(facts, "pass")) &&
              fits(facts, "rule", sp_json_member(record, "rule")) &&
              fits(record, "harm", sp_json_member(facts, "harm"));
        json_decref(record);
    }
    free(said.output);
    return has;
}

bool sp_baseline_has(sp_context *ctx, const char *text, const json_t *facts) {
    if (!ctx->whole.baseline)
        return ctx->settings.baseline && other_build_has(ctx, text, facts);
    const sp_target *theirs = ctx->whole.baseline->target;
    sp_compiled made = {0};
    sp_compile(ctx, theirs, "before", text, &made);
    sp_diagnosis found = sp_judge_units(ctx, theirs, &made, &(sp_fault_search){.like = facts});
    bool has = found.finding.facts;
    sp_diagnosis_free(&found);
    sp_compiled_free(theirs, &made);
    return has;
}
