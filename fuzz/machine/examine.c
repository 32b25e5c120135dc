// Each run of a peephole is proved as a whole, which is quicker than a proof for each rewrite. Only
// where that fails are its rewrites taken one by one. Every proof is also put to a run.
#include "fuzz/machine/examine.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/text/text.h"
#include "fuzz/campaign/harm.h"
#include "fuzz/machine/shrink.h"
#include "fuzz/reduce/reduce.h"

enum { RUNS_BESIDE_A_PROOF = 1, RUNS_FOR_A_TEST = 8 };

typedef struct examination {
    sp_mach_lab *lab;
    sp_check_options check;
    sp_mach_outcome outcome;
    sp_tally *tally;
    bool doubts_peephole;
} examination;

static const char *cause_of(sp_arena *arena, const sp_stage_step *step,
                            const sp_step_verdict *verdict) {
    bool undefined = strcmp(sp_json_member(verdict->counterexample, "kind"), "undefined") == 0;
    const char *why = strstr(verdict->plain.reason, ": ");
    return sp_format(arena, "%s: %s", step->rule ? step->rule : "all rules",
                     verdict->invalid ? (why ? why + 2 : "the result is not valid")
                     : undefined      ? "the result is undefined"
                                      : "a value differs");
}

static sp_harm harm_of(const sp_step_verdict *verdict) {
    sp_harm harm = SP_HARM_VALUE;
    sp_harm_named(sp_json_member(verdict->counterexample, "harm"), &harm);
    return harm;
}

sp_harm sp_mach_outcome_harm(const sp_mach_outcome *outcome) {
    return outcome->finding.facts ? sp_finding_harm(outcome->finding.facts) : SP_HARMS;
}

static void keep_fault(examination *e, const sp_stage_step *step, sp_step_verdict *verdict) {
    sp_arena arena = {0};
    sp_finding *finding = &e->outcome.finding;
    sp_mach_outcome_free(&e->outcome);
    finding->facts =
        json_pack("{si ss ss ss* so so ss sI sO*}", "format", SP_FINDING_FORMAT, "kind",
                  verdict->invalid ? "invalid" : "miscompile", "pass", step->pass->name, "rule",
                  step->rule, "cause", sp_json_text(cause_of(&arena, step, verdict)), "summary",
                  sp_json_text(verdict->plain.reason), "language",
                  step->before.ssa ? "ssa" : "mach", "instructions",
                  (json_int_t)sp_any_size(step->before), "counterexample", verdict->counterexample);
    json_object_set_new(finding->facts, "reduced_target",
                        json_sprintf("core:%s", step->pass->name));
    json_object_set_new(finding->facts, "harm", json_string(sp_harm_name(harm_of(verdict))));
    if (verdict->plain.reversed)
        json_object_set_new(finding->facts, "reversed", json_true());
    sp_finding_christen(finding->facts);
    finding->texts[SP_FILE_BEFORE] = sp_any_text(step->before, NULL);
    finding->texts[SP_FILE_AFTER] = sp_any_text(step->after, NULL);
    e->outcome.text = verdict->text;
    verdict->text = NULL;
    sp_arena_free(&arena);
}

static sp_step_verdict judge(examination *e, const sp_stage_step *step) {
    sp_mach_checker *checker = &e->lab->checker;
    if (e->lab->only_tests)
        return sp_test_step(checker, step, RUNS_FOR_A_TEST);
    sp_check_options options = e->check;
    options.quick |= !step->rule;
    sp_step_verdict verdict = sp_judge_step(checker, step, &options);
    if (verdict.plain.verdict != SP_PROVED || !step->after.code)
        return verdict;
    sp_step_verdict second = sp_test_step(checker, step, RUNS_BESIDE_A_PROOF);
    return second.counterexample ? second : verdict;
}

static bool examine_step(void *context, const sp_stage_step *step) {
    examination *e = context;
    sp_mach_outcome *outcome = &e->outcome;
    sp_step_verdict verdict = judge(e, step);
    sp_verdict said = verdict.plain.verdict;
    bool is_fault = said == SP_REFUTED || verdict.invalid;
    outcome->steps++;
    outcome->proved += said == SP_PROVED;
    outcome->refused |= step->obstacle != NULL;
    e->doubts_peephole = !step->rule && (is_fault || (said != SP_PROVED && !e->lab->only_tests));
    if (!e->doubts_peephole)
        sp_tally_note(e->tally, step->pass->name,
                      e->lab->only_tests && said == SP_UNKNOWN ? SP_ONLY_TESTED : said,
                      verdict.plain.reason);
    bool is_worst = is_fault && harm_of(&verdict) < sp_mach_outcome_harm(outcome);
    if (is_worst || (!outcome->finding.facts && said < outcome->verdict)) {
        outcome->verdict = said;
        memcpy(outcome->reason, verdict.plain.reason, sizeof outcome->reason);
    }
    if (is_worst)
        keep_fault(e, step, &verdict);
    sp_step_verdict_free(&verdict);
    return sp_mach_outcome_harm(outcome) != SP_HARM_VALUE && !e->doubts_peephole;
}

static sp_mach_outcome examine(sp_mach_lab *lab, const sp_mach_pipeline *pipeline, sp_any_func func,
                               bool quick) {
    examination e = {lab, .outcome.verdict = SP_PROVED, .check = lab->check,
                     .tally = pipeline == lab->pipeline ? lab->tally : NULL};
    e.check.quick = quick;
    e.check.no_vacuity_check = true;
    sp_each_stage_step(&(sp_stage_walk){pipeline, true, examine_step, &e}, func);
    if (!e.doubts_peephole)
        return e.outcome;
    sp_mach_outcome whole = e.outcome;
    e.outcome = (sp_mach_outcome){.verdict = SP_PROVED};
    sp_each_stage_step(&(sp_stage_walk){pipeline, false, examine_step, &e}, func);
    bool is_lost = sp_mach_outcome_harm(&whole) < sp_mach_outcome_harm(&e.outcome);
    sp_mach_outcome_free(is_lost ? &e.outcome : &whole);
    return is_lost ? whole : e.outcome;
}

sp_mach_outcome sp_examine_mach(sp_mach_lab *lab, sp_any_func func) {
    return examine(lab, lab->pipeline, func, false);
}

void sp_mach_outcome_free(sp_mach_outcome *outcome) {
    sp_finding_free(&outcome->finding);
    free(outcome->text);
    outcome->text = NULL;
}

typedef struct reduction {
    sp_mach_lab *lab;
    sp_mach_pipeline *alone; // the pass at fault
    const json_t *facts;
    bool quick; // runs show the fault
} reduction;

static bool shows_fault(const reduction *r, const sp_mach_outcome *outcome) {
    const json_t *facts = outcome->finding.facts;
    return facts && json_equal(json_object_get(facts, "name"), json_object_get(r->facts, "name"));
}

static bool has_fault(const reduction *r, sp_any_func func) {
    sp_mach_outcome outcome = examine(r->lab, r->alone, func, r->quick);
    bool same = shows_fault(r, &outcome);
    sp_mach_outcome_free(&outcome);
    return same;
}

static bool code_fails(void *context, const sp_mach_func *candidate) {
    return has_fault(context, (sp_any_func){.code = candidate});
}

static uint32_t first_failing(void *context, const sp_func *const *candidates, uint32_t count) {
    uint32_t index = 0;
    while (index < count && !has_fault(context, (sp_any_func){.ssa = candidates[index]}))
        index++;
    return index;
}

// A finding's own text, read back so that its lines are those of the file.
typedef struct reading {
    sp_module *ssa;
    sp_mach_module *code;
    sp_any_func func;
} reading;

static reading read_text(const char *text, bool is_ssa) {
    sp_error error;
    reading r = {is_ssa ? sp_parse("before.ssa", text, strlen(text), &error) : NULL,
                 .code = is_ssa ? NULL : sp_mach_parse("before.mach", text, &error)};
    r.func = (sp_any_func){r.ssa ? r.ssa->funcs.at[0] : NULL, r.code ? r.code->funcs.at[0] : NULL};
    return r;
}

static void close_reading(reading *r) {
    sp_module_free(r->ssa);
    sp_mach_module_free(r->code);
}

// The caller frees the text. NULL where the pass alone does not show the fault.
static char *shrink(reduction *r, sp_any_func func, double deadline) {
    r->quick = true;
    if (!func.ssa && !func.code)
        return NULL;
    r->quick = has_fault(r, func);
    if (!r->quick && !has_fault(r, func))
        return NULL;
    sp_arena arena = {0};
    sp_func *ssa = NULL;
    sp_mach_func code;
    if (func.ssa)
        ssa = sp_reduce(func.ssa, &(sp_oracle){first_failing, NULL, r, deadline});
    else
        code = sp_shrink_mach(&arena, func.code, &(sp_mach_oracle){code_fails, r, deadline});
    char *text = sp_any_text((sp_any_func){ssa, ssa ? NULL : &code}, NULL);
    sp_func_free(ssa);
    sp_arena_free(&arena);
    return text;
}

// Returns whether the outcome is now that of a smaller function.
static bool reduce(reduction *r, double deadline, sp_mach_outcome *outcome) {
    bool is_ssa = strcmp(sp_json_member(r->facts, "language"), "ssa") == 0;
    reading first = read_text(outcome->finding.texts[SP_FILE_BEFORE], is_ssa);
    char *text = shrink(r, first.func, deadline);
    close_reading(&first);
    reading last = text ? read_text(text, is_ssa) : (reading){0};
    sp_mach_outcome smaller = {0};
    if (last.ssa || last.code)
        smaller = examine(r->lab, r->alone, last.func, false);
    bool kept = shows_fault(r, &smaller);
    sp_mach_outcome_free(kept ? outcome : &smaller);
    *outcome = kept ? smaller : *outcome;
    close_reading(&last);
    free(text);
    return kept;
}

void sp_reduce_mach_fault(sp_mach_lab *lab, sp_any_func func, double deadline,
                          sp_mach_outcome *outcome) {
    double began = sp_now();
    sp_arena arena = {0};
    sp_error error;
    const char *pass = sp_json_member(outcome->finding.facts, "pass");
    const char *passes = sp_pass_named(pass) ? sp_format(&arena, "%s,lower", pass) : pass;
    reduction r = {lab, sp_mach_pipeline_parse(passes, &error), .facts = outcome->finding.facts};
    bool was_lowered = func.ssa && strcmp(sp_json_member(r.facts, "language"), "ssa") != 0;
    char *input =
        was_lowered ? strdup(outcome->finding.texts[SP_FILE_BEFORE]) : sp_any_text(func, NULL);
    bool reduced = r.alone && reduce(&r, deadline, outcome) && sp_now() < deadline;
    sp_finding *finding = &outcome->finding;
    finding->texts[SP_FILE_INPUT] = input;
    json_object_update_new(finding->facts, json_pack("{sb sf}", "reduced", reduced,
                                                     "reduce_seconds", sp_now() - began));
    sp_mach_pipeline_free(r.alone);
    sp_arena_free(&arena);
}
