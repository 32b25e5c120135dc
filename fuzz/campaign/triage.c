// The passes are run one at a time, each on the last one's output, and the first to fail is at
// fault. Its input is then reduced under that pass alone. A candidate keeps the fault where it
// fails in the same way and the baseline does not; a counterexample shows that it is still defined.
#include "fuzz/campaign/triage.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "fuzz/campaign/cause.h"
#include "fuzz/campaign/family.h"
#include "fuzz/reduce/reduce.h"

enum { LEAST_RUNS = 48, MOST_RUNS = 1024, RUNS_MARGIN = 4, SMALL = 9 };
static const double CANDIDATE_SECONDS = 0.25;

typedef struct triage {
    sp_lab *lab;
    const sp_subject *subject;
    sp_effort effort;
    sp_arena hints;
    sp_fault_kind kind;
    bool settled; // the three below are known, and must be kept
    sp_shown_as harm;
    const char *rule;
    sp_cause complaint;
} triage;

static void take_hint(triage *t, const sp_counterexample *counterexample) {
    if (!counterexample)
        return;
    sp_arena_free(&t->hints);
    sp_input hint = sp_input_copy(&t->hints, &counterexample->input);
    t->effort.hint = sp_memdup(&t->hints, &hint, sizeof hint);
}

// Damage that showed in a roundabout way, as by a branch on a wrong value, may become a plain
// wrong value; never the reverse.
static bool is_same_fault(const triage *t, const sp_trial *trial, const sp_fault *fault) {
    if (fault->kind != t->kind || !t->settled)
        return fault->kind == t->kind;
    if (fault->kind != SP_MISCOMPILE)
        return strcmp(sp_cause_of_message(trial->message).text, t->complaint.text) == 0;
    sp_shown_as harm = sp_shown_as_of(fault->counterexample->kind);
    return fault->rule == t->rule && (harm == t->harm || harm == SP_SHOWN_AS_BEHAVIOUR);
}

static void settle(triage *t, const sp_trial *trial, const sp_fault *fault) {
    t->settled = true;
    t->rule = fault->rule;
    t->complaint = sp_cause_of_message(trial->message);
    if (fault->counterexample)
        t->harm = sp_shown_as_of(fault->counterexample->kind);
    take_hint(t, fault->counterexample);
}

static bool baseline_shares(triage *t, const sp_func *func, const sp_fault *fault) {
    if (!t->subject->baseline)
        return false;
    sp_trial trial;
    sp_try(t->lab, t->subject->baseline, &func, 1, NULL, &trial);
    bool shared = sp_baseline_shares(t->lab, &trial, 0, fault);
    sp_trial_free(&trial);
    return shared;
}

static sp_triage_end consider(triage *t, const sp_trial *trial, uint32_t index,
                              const sp_func *func) {
    sp_fault fault = sp_judge(t->lab, trial, index, &t->effort);
    sp_triage_end end = !is_same_fault(t, trial, &fault)   ? SP_TRIAGE_GONE
                        : baseline_shares(t, func, &fault) ? SP_TRIAGE_INHERITED
                                                           : SP_TRIAGE_FOUND;
    if (end == SP_TRIAGE_FOUND)
        settle(t, trial, &fault);
    sp_fault_free(&fault);
    return end;
}

static uint32_t first_failing(void *context, const sp_func *const *candidates, uint32_t count) {
    triage *t = context;
    sp_trial trial;
    sp_try(t->lab, t->subject, candidates, count, NULL, &trial);
    bool spoilt = trial.end != SP_TARGET_RAN && count > 1;
    uint32_t first = 0;
    while (!spoilt && first < count &&
           consider(t, &trial, first, candidates[first]) != SP_TRIAGE_FOUND)
        first++;
    sp_trial_free(&trial);
    if (!spoilt)
        return first;
    uint32_t half = count / 2;
    first = first_failing(t, candidates, half);
    return first < half ? first : half + first_failing(t, candidates + half, count - half);
}

// It leaves the baseline to first_failing, and marks all of a batch that fails as a whole.
static void screen(void *context, const sp_func *const *candidates, uint32_t count, bool *marks) {
    triage *t = context;
    sp_trial trial;
    sp_try(t->lab, t->subject, candidates, count, NULL, &trial);
    for (uint32_t i = 0; i < count; i++) {
        sp_fault fault = sp_judge(t->lab, &trial, i, &t->effort);
        marks[i] = trial.end != SP_TARGET_RAN || is_same_fault(t, &trial, &fault);
        sp_fault_free(&fault);
    }
    sp_trial_free(&trial);
}

_Static_assert((unsigned)SP_MAX_CANDIDATES <= (unsigned)SP_MAX_GROUP,
               "a batch of candidates is one trial");

static json_t *target_facts(const sp_lab *lab, const sp_subject *subject) {
    const sp_target_spec *spec = &lab->settings.target;
    json_t *facts = json_pack("{so so so so ss}", "pass", sp_json_text(subject->pass), "target",
                              sp_json_text(lab->whole.text), "version",
                              sp_json_text(subject->target->version), "reduced_target",
                              sp_json_text(subject->text), "language", subject->target->extension);
    if (!spec->opt)
        return facts;
    json_t *args = json_array();
    for (uint32_t i = 0; i < spec->opt_arg_count; i++)
        json_array_append_new(args, sp_json_text(spec->opt_args[i]));
    json_object_set_new(facts, "opt", sp_json_text(spec->opt));
    json_object_set_new(facts, "opt_args", args);
    return facts;
}

static bool is_needed(const sp_func *func, const sp_global *global) {
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(value, block) {
            if (value->op != SP_OP_GLOBAL)
                continue;
            const sp_contents *contents = value->global->contents;
            if (value->global == global || (contents && contents->relocation_count))
                return true;
        }
    }
    return false;
}

// Without the globals that only the rest of its module needs.
static char *source_of(const sp_subject *subject, const sp_func *func) {
    sp_func *alone = sp_func_clone(func);
    sp_module view = *func->module;
    view.globals.at = NULL;
    view.globals.count = view.globals.capacity = 0;
    for (uint32_t i = 0; i < func->module->globals.count; i++)
        if (is_needed(func, func->module->globals.at[i]))
            SP_PUSH(&alone->arena, view.globals, func->module->globals.at[i]);
    alone->module = &view;
    sp_error error;
    char *text = sp_target_source(subject->target, (const sp_func *[]){alone}, 1, &error);
    sp_func_free(alone);
    return text;
}

static void describe_miscompile(const triage *t, const sp_fault *fault, sp_finding *finding) {
    json_t *facts = finding->facts;
    const sp_counterexample *found = fault->counterexample;
    sp_cause cause = sp_cause_of_rewrite(fault->before, fault->after, found);
    const char *family =
        fault->rule ? fault->rule : sp_family_of_rewrite(fault->before, fault->after, found);
    json_object_set_new(facts, "cause", sp_json_text(family ? family : cause.text));
    if (family && !fault->rule)
        json_object_set_new(facts, "trigger", sp_json_text(cause.text));
    json_object_set_new(facts, "summary", sp_json_text(found->summary));
    json_object_set_new(facts, "counterexample", t->lab->settings.counterexample_json(found));
    if (fault->reversed)
        json_object_set_new(facts, "reversed", json_true());
    if (!fault->rule)
        return;
    json_object_set_new(facts, "pass", json_string(fault->pass));
    json_object_set_new(facts, "rule", json_string(fault->rule));
    free(finding->texts[SP_FILE_BEFORE]);
    finding->texts[SP_FILE_BEFORE] = source_of(t->subject, fault->before);
    finding->texts[SP_FILE_AFTER] = source_of(t->subject, fault->after);
}

static void describe_failure(const triage *t, const sp_trial *trial, sp_finding *finding) {
    const char *cause = t->kind == SP_HANG ? "does not end" : t->complaint.text;
    json_object_set_new(finding->facts, "cause", sp_json_text(cause));
    json_object_set_new(finding->facts, "summary", sp_json_text(cause));
    json_object_set_new(finding->facts, "errors", sp_json_text(trial->message));
}

// The function is tried once more, from its text, so that the finding's lines are those of its
// files. False where it no longer fails.
static bool write_up(triage *t, const sp_func *func, sp_finding *finding) {
    char *text = source_of(t->subject, func);
    if (!text)
        return false;
    sp_arena arena = {0};
    const char *file = sp_format(&arena, "before.%s", t->subject->target->extension);
    sp_trial trial;
    sp_try_text(t->lab, t->subject, file, text, &trial);
    sp_effort effort = t->effort;
    effort.polish = true;
    effort.runs = MOST_RUNS;
    sp_fault fault = sp_judge(t->lab, &trial, 0, &effort);
    bool fails = fault.kind == t->kind;
    if (fails) {
        finding->facts =
            json_pack("{si ss si}", "format", SP_FINDING_FORMAT, "kind", sp_fault_name(t->kind),
                      "instructions", (int)sp_count_instructions(func));
        json_object_update_new(finding->facts, target_facts(t->lab, t->subject));
        finding->texts[SP_FILE_BEFORE] = strdup(text);
        const char *output = fault.rule ? NULL : sp_trial_output(&trial);
        finding->texts[SP_FILE_AFTER] = output ? strdup(output) : NULL;
        if (t->kind == SP_MISCOMPILE)
            describe_miscompile(t, &fault, finding);
        else
            describe_failure(t, &trial, finding);
        sp_finding_christen(finding->facts);
    }
    sp_fault_free(&fault);
    sp_trial_free(&trial);
    sp_arena_free(&arena);
    free(text);
    return fails;
}

static sp_func *reduce_further(sp_func *func, const sp_oracle *oracle) {
    sp_func *smaller = sp_reduce(func, oracle);
    sp_func_free(func);
    return smaller;
}

// A fault that few inputs show stalls a cheap oracle, so what stays large gets a dearer one. Runs
// go first even where the fault took the solver, which then has little to read.
static sp_func *reduce_in_stages(triage *t, const sp_func *func, double deadline) {
    bool batches = !t->subject->target->in_process && t->kind == SP_MISCOMPILE;
    sp_oracle oracle = {first_failing, batches ? screen : NULL, t, deadline};
    sp_effort first = t->effort;
    t->effort.solver = false;
    sp_func *reduced = sp_reduce(func, &oracle);
    if (t->kind != SP_MISCOMPILE)
        return reduced;
    t->effort.runs = MOST_RUNS;
    if (sp_count_instructions(reduced) > SMALL)
        reduced = reduce_further(reduced, &oracle);
    t->effort.runs = first.runs;
    t->effort.solver = true;
    t->effort.seconds = CANDIDATE_SECONDS;
    if (first.solver || sp_count_instructions(reduced) > 2 * SMALL)
        reduced = reduce_further(reduced, &oracle);
    t->effort.seconds = first.seconds;
    return reduced;
}

static sp_triage_end reduce(triage *t, const sp_func *func, double deadline, sp_finding *finding) {
    double started = sp_now();
    sp_func *reduced = reduce_in_stages(t, func, deadline);
    bool finished = sp_now() <= deadline;
    reduced->name = "f";
    bool written = write_up(t, reduced, finding);
    sp_func_free(reduced);
    if (!written && !write_up(t, func, finding))
        return SP_TRIAGE_GONE;
    json_object_set_new(finding->facts, "reduced", json_boolean(finished && written));
    json_object_set_new(finding->facts, "reduce_seconds", json_real(sp_now() - started));
    return SP_TRIAGE_FOUND;
}

// Leaves `trials[i]` for the caller to free, as each pass's input lives in the trial before.
static sp_triage_end narrow(triage *t, const sp_func **func, sp_trial trials[2]) {
    sp_triage_end end = SP_TRIAGE_GONE;
    const sp_func *input = *func;
    for (uint32_t i = 0; input && i < t->lab->passes.count; i++) {
        sp_trial trial;
        t->subject = &t->lab->passes.at[i];
        sp_try(t->lab, t->subject, &input, 1, NULL, &trial);
        sp_triage_end step = consider(t, &trial, 0, input);
        if (step == SP_TRIAGE_FOUND) {
            sp_trial_free(&trial);
            *func = input;
            return step;
        }
        end = step == SP_TRIAGE_INHERITED ? step : end;
        sp_trial_free(&trials[i % 2]);
        trials[i % 2] = trial;
        input = trial.end == SP_TARGET_RAN ? trial.pairs[0].after : NULL;
    }
    if (end == SP_TRIAGE_INHERITED)
        return end;
    sp_trial whole;
    t->subject = &t->lab->whole;
    sp_try(t->lab, t->subject, func, 1, NULL, &whole);
    end = consider(t, &whole, 0, *func);
    sp_trial_free(&whole);
    return end;
}

// Candidates get a few times the runs that the fault took, and the solver only if it took that.
static sp_effort effort_for(const sp_fault *fault) {
    if (fault->kind != SP_MISCOMPILE)
        return (sp_effort){0};
    uint32_t runs = fault->runs ? fault->runs * RUNS_MARGIN : MOST_RUNS / 2;
    runs = runs < LEAST_RUNS ? LEAST_RUNS : runs > MOST_RUNS ? MOST_RUNS : runs;
    return (sp_effort){.runs = runs, .solver = !fault->runs, .blame = true};
}

sp_triage_end sp_triage(sp_lab *lab, const sp_func *func, const sp_fault *fault, double deadline,
                        sp_finding *finding) {
    triage t = {.lab = lab, .kind = fault->kind, .effort = effort_for(fault)};
    take_hint(&t, fault->counterexample);
    *finding = (sp_finding){0};
    bool guarded = lab->guarded;
    lab->guarded |= fault->kind == SP_CRASH || fault->kind == SP_HANG;
    sp_trial trials[2] = {0};
    const sp_func *culprit = func;
    sp_triage_end end = narrow(&t, &culprit, trials);
    if (end == SP_TRIAGE_FOUND)
        end = reduce(&t, culprit, deadline, finding);
    if (end == SP_TRIAGE_FOUND)
        finding->texts[SP_FILE_INPUT] = source_of(&lab->whole, func);
    sp_trial_free(&trials[0]);
    sp_trial_free(&trials[1]);
    sp_arena_free(&t.hints);
    lab->guarded = guarded;
    return end;
}
