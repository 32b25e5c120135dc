// The passes are run one at a time, each on the last one's output, and the first to do the worst
// harm is at fault. Its input is then reduced under that pass alone. A candidate keeps the fault
// where it does the same harm and the baseline does not; a counterexample shows that it is still
// defined.
#include "fuzz/triage/triage.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/ir/edit.h"
#include "core/ir/internal.h"
#include "fuzz/reduce/reduce.h"
#include "fuzz/triage/stepwise.h"
#include "fuzz/triage/write_up.h"
#include "results/cause.h"

enum { LEAST_RUNS = 48, MOST_RUNS = 1024, SMALL = 9, FURTHER_FAULTS = 3 };
static const double CANDIDATE_SECONDS = 0.25;

typedef struct triage {
    sp_context *ctx;
    const sp_subject *subject; // at fault; NULL until that is known
    sp_effort effort;
    sp_arena hints;
    const sp_triage_plan *plan;
    sp_likeness like; // of the first failure under one pass; until then, only its harm
    bool otherwise_proved;
    const sp_func *input; // as it was found
    sp_func *reduced;     // by the last reduction
    sp_arena arena;
    sp_trial *trials;    // kept to the end, as each pass's input lives in the trial before
    sp_program *watched; // likewise
    bool was_guarded;
} triage;

static bool has_worse_harm(const triage *t, const sp_fault *fault) {
    return !t->plan->keeps_harm && fault->kind == t->like.kind &&
           sp_fault_harm(fault) < t->like.harm;
}

static void settle(triage *t, const sp_trial *trial, const sp_fault *fault) {
    t->effort.solver |= fault->kind == SP_MISCOMPILE && !fault->runs;
    t->like = sp_likeness_of(trial, fault);
    t->effort.most_steps = sp_steps_to_reduce(t->ctx, fault);
    sp_take_hint(&t->effort, &t->hints, fault);
}

static bool baseline_shares(triage *t, const sp_trial *trial, uint32_t index, const sp_func *func,
                            const sp_fault *fault) {
    if (!trial->subject->baseline)
        return false;
    sp_trial theirs;
    sp_try(t->ctx, trial->subject->baseline, &func, 1, NULL, &theirs);
    bool shared = sp_baseline_shares(t->ctx, trial, index, fault, &theirs, 0);
    sp_trial_free(&theirs);
    return shared;
}

static sp_fault judge_candidate(triage *t, const sp_trial *trial, uint32_t index) {
    sp_effort effort = t->effort;
    effort.sought = 1U << t->like.harm;
    return sp_judge(t->ctx, trial, index, &effort);
}

static bool keeps_fault(triage *t, const sp_trial *trial, uint32_t index, const sp_func *func) {
    sp_fault fault = judge_candidate(t, trial, index);
    bool keeps =
        sp_is_like(&t->like, trial, &fault) && !baseline_shares(t, trial, index, func, &fault);
    if (keeps)
        sp_take_hint(&t->effort, &t->hints, &fault);
    sp_fault_free(&fault);
    return keeps;
}

static bool is_hurried(const triage *t) {
    return t->ctx->pulse && t->ctx->pulse->hurry;
}

static uint32_t first_failing(void *context, const sp_func *const *candidates, uint32_t count) {
    triage *t = context;
    if (is_hurried(t))
        return count;
    sp_trial trial;
    sp_try(t->ctx, t->subject, candidates, count, NULL, &trial);
    bool spoilt = trial.end != SP_TARGET_RAN && count > 1;
    uint32_t first = 0;
    while (!spoilt && first < count && !keeps_fault(t, &trial, first, candidates[first]))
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
    if (is_hurried(t))
        return;
    sp_trial trial;
    sp_try(t->ctx, t->subject, candidates, count, NULL, &trial);
    for (uint32_t i = 0; i < count; i++) {
        sp_fault fault = judge_candidate(t, &trial, i);
        marks[i] = trial.end != SP_TARGET_RAN || sp_is_like(&t->like, &trial, &fault);
        sp_fault_free(&fault);
    }
    sp_trial_free(&trial);
}

// The function is tried once more, from its text, so that the finding's lines are those of its
// files. False where it no longer fails.
static bool write_up(triage *t, const sp_func *func, sp_finding *finding) {
    char *text = sp_source_alone(t->subject, func);
    if (!text)
        return false;
    sp_arena arena = {0};
    const char *file = sp_format(&arena, "before.%s", t->subject->target->extension);
    sp_trial trial;
    sp_try_text(t->ctx, t->subject, file, text, NULL, &trial);
    sp_effort effort = t->effort;
    effort.polish = true;
    effort.most_steps = 0;
    effort.sought = 1U << t->like.harm;
    effort.runs = MOST_RUNS;
    sp_fault fault = sp_judge(t->ctx, &trial, 0, &effort);
    bool fails = sp_has_like_harm(&t->like, &fault);
    if (fails)
        *finding = sp_write_up(t->ctx, &trial, &fault, sp_count_instructions(func));
    if (fails && trial.count > 1)
        json_object_set_new(finding->facts, "function", sp_json_text(func->name));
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
    bool batches = !t->subject->target->in_process && t->like.kind == SP_MISCOMPILE;
    sp_oracle oracle = {first_failing, batches ? screen : NULL, t, deadline};
    sp_effort first = t->effort;
    t->effort.solver = false;
    sp_func *reduced = sp_reduce(func, &oracle);
    if (t->like.kind != SP_MISCOMPILE)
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

// A small function can be searched to the end, which may show that it does worse harm.
static bool shows_worse(triage *t, const sp_func *func) {
    if (t->plan->keeps_harm || t->like.harm == SP_HARM_VALUE || is_hurried(t))
        return false;
    sp_trial trial;
    sp_try(t->ctx, t->subject, &func, 1, NULL, &trial);
    sp_effort effort = {.hint = t->effort.hint, .runs = MOST_RUNS, .solver = true, .blame = true};
    sp_fault fault = sp_judge(t->ctx, &trial, 0, &effort);
    bool worse = has_worse_harm(t, &fault) && !baseline_shares(t, &trial, 0, func, &fault);
    t->otherwise_proved = fault.otherwise_proved;
    if (worse)
        settle(t, &trial, &fault);
    sp_fault_free(&fault);
    sp_trial_free(&trial);
    return worse;
}

static sp_triage_end reduce(triage *t, const sp_func *func, sp_finding *finding) {
    double started = sp_now();
    sp_func *reduced = reduce_in_stages(t, func, t->plan->deadline);
    while (shows_worse(t, reduced)) {
        sp_func *smaller = reduce_in_stages(t, reduced, t->plan->deadline);
        sp_func_free(reduced);
        reduced = smaller;
    }
    bool finished = sp_now() <= t->plan->deadline && !is_hurried(t);
    reduced->name = "f";
    bool written = write_up(t, reduced, finding);
    sp_func_free(t->reduced);
    t->reduced = reduced;
    if (!written && !write_up(t, func, finding))
        return SP_TRIAGE_GONE;
    finding->texts[SP_FILE_INPUT] = sp_source_alone(&t->ctx->whole, t->input);
    if (written && t->like.harm == SP_HARM_TOLERATED && t->otherwise_proved)
        json_object_set_new(finding->facts, "otherwise", json_string(sp_verdict_name(SP_PROVED)));
    json_object_set_new(finding->facts, "reduced", json_boolean(finished && written));
    json_object_set_new(finding->facts, "reduce_seconds", json_real(sp_now() - started));
    return SP_TRIAGE_FOUND;
}

static bool still_fails(triage *t, const sp_func *func) {
    sp_trial trial;
    sp_try(t->ctx, t->subject, &func, 1, NULL, &trial);
    sp_fault fault = sp_judge(t->ctx, &trial, 0, &(sp_effort){.runs = MOST_RUNS, .blame = true});
    bool fails = fault.kind == SP_MISCOMPILE && sp_fault_harm(&fault) != SP_HARM_TOLERATED &&
                 !baseline_shares(t, &trial, 0, func, &fault);
    if (fails) {
        t->effort.runs = MOST_RUNS / 2;
        settle(t, &trial, &fault);
    }
    sp_fault_free(&fault);
    sp_trial_free(&trial);
    return fails;
}

// The function without an op on memory that the last fault needed, if it fails even so. The
// caller frees it.
static sp_func *failing_rest(triage *t, const sp_func *func) {
    for (uint32_t b = t->reduced->blocks.count; b--;) {
        SP_EACH_VALUE_BACKWARDS(op, t->reduced->blocks.at[b]) {
            sp_func *rest = op->mem && op->next && op->op != SP_OP_PHI && !is_hurried(t) &&
                                    sp_now() < t->plan->deadline
                                ? sp_without_op(func, op->id)
                                : NULL;
            if (rest && still_fails(t, rest))
                return rest;
            sp_func_free(rest);
        }
    }
    return NULL;
}

static void look_behind(triage *t, const sp_func *func) {
    sp_func *rest = failing_rest(t, func);
    for (int round = 1; rest; round++) {
        sp_finding finding = {0};
        if (reduce(t, rest, &finding) == SP_TRIAGE_FOUND &&
            json_is_true(json_object_get(finding.facts, "reduced")))
            t->plan->also(t->plan->context, &finding);
        sp_finding_free(&finding);
        sp_func *next = round < FURTHER_FAULTS ? failing_rest(t, rest) : NULL;
        sp_func_free(rest);
        rest = next;
    }
}

// Blames the trial's subject, if it does worse harm than is known, or is the first to do that.
static sp_triage_end blame(triage *t, const sp_trial *trial, const sp_func *input) {
    sp_fault fault =
        t->plan->keeps_harm ? judge_candidate(t, trial, 0) : sp_judge(t->ctx, trial, 0, &t->effort);
    bool counts = has_worse_harm(t, &fault) || (!t->subject && sp_has_like_harm(&t->like, &fault));
    sp_triage_end end = !counts                                       ? SP_TRIAGE_GONE
                        : baseline_shares(t, trial, 0, input, &fault) ? SP_TRIAGE_INHERITED
                                                                      : SP_TRIAGE_FOUND;
    if (end == SP_TRIAGE_FOUND) {
        t->subject = trial->subject;
        settle(t, trial, &fault);
    }
    sp_fault_free(&fault);
    return end;
}

// The next pass's input. It is read as for the whole target, so that what is internal stays so.
static const sp_func *output_of(const triage *t, const sp_trial *trial) {
    const sp_func *after = trial->end == SP_TARGET_RAN ? trial->pairs[0].after : NULL;
    return after && trial->after && t->ctx->whole.target->whole.sees_callees
               ? sp_module_func(sp_program_module(trial->after, true), after->name)
               : after;
}

static sp_triage_end narrow(triage *t, const sp_func **func) {
    sp_trial *trials = t->trials;
    bool inherited = false;
    const sp_func *input = *func;
    for (uint32_t i = 0; input && i < t->ctx->passes.count; i++) {
        sp_try(t->ctx, &t->ctx->passes.at[i], &input, 1, NULL, &trials[i]);
        sp_triage_end step = blame(t, &trials[i], input);
        inherited |= step == SP_TRIAGE_INHERITED;
        *func = step == SP_TRIAGE_FOUND ? input : *func;
        if (t->subject && (t->like.harm == SP_HARM_VALUE || t->plan->keeps_harm))
            break;
        input = output_of(t, &trials[i]);
    }
    if (t->subject || inherited)
        return t->subject ? SP_TRIAGE_FOUND : SP_TRIAGE_INHERITED;
    sp_trial *whole = &trials[t->ctx->passes.count];
    sp_try(t->ctx, &t->ctx->whole, func, 1, NULL, whole);
    return blame(t, whole, *func);
}

// Candidates get a few times the runs that the fault took, and the solver only if it took that.
static sp_effort effort_for(const sp_fault *fault) {
    if (fault->kind != SP_MISCOMPILE)
        return (sp_effort){0};
    uint32_t runs = fault->runs ? fault->runs * SP_RUNS_MARGIN : MOST_RUNS / 2;
    runs = runs < LEAST_RUNS ? LEAST_RUNS : runs > MOST_RUNS ? MOST_RUNS : runs;
    return (sp_effort){.runs = runs, .solver = !fault->runs, .blame = true};
}

static triage begin(sp_context *ctx, const sp_func *func, const sp_fault *fault,
                    const sp_triage_plan *plan) {
    triage t = {.ctx = ctx,
                .plan = plan,
                .like = sp_likeness_of(NULL, fault),
                .effort = effort_for(fault),
                .input = func,
                .was_guarded = ctx->guarded};
    sp_take_hint(&t.effort, &t.hints, fault);
    ctx->guarded |= fault->kind == SP_CRASH || fault->kind == SP_HANG;
    t.trials = SP_NEW_ARRAY(&t.arena, sp_trial, ctx->passes.count + 1);
    return t;
}

static void finish(triage *t) {
    sp_func_free(t->reduced);
    for (uint32_t i = t->ctx->passes.count + 1; i--;)
        sp_trial_free(&t->trials[i]);
    sp_program_free(t->watched);
    sp_arena_free(&t->arena);
    sp_arena_free(&t->hints);
    t->ctx->guarded = t->was_guarded;
}

// Whether the passes, run one by one, end in the fault too. It then comes from a step, and not from
// what one pass leaves in the next one's analyses.
static bool chain_has_fault(const triage *t) {
    const sp_trial *first = t->trials, *last = first + t->ctx->passes.count - 1;
    if (!last->subject || last->end != SP_TARGET_RAN || !last->pairs[0].after || !t->effort.hint ||
        !sp_comparable(first->pairs[0].before, last->pairs[0].after, &(sp_error){0}))
        return false;
    sp_counterexample *found =
        sp_replay(t->ctx->runner, first->pairs[0].before, last->pairs[0].after, t->effort.hint)
            .counterexample;
    bool has = found && found->harm == t->like.harm;
    sp_counterexample_free(found);
    return has;
}

// A later pass may rightly branch on the poison that a tolerated step has spread. Where no step of
// a reduced function does worse, that step is all of the fault.
static void blame_looseness(triage *t, const sp_func **func) {
    if (t->plan->keeps_harm || t->like.harm != SP_HARM_UNDEFINED || !chain_has_fault(t))
        return;
    for (uint32_t i = 0; i < t->ctx->passes.count && t->subject == &t->ctx->whole; i++) {
        sp_effort effort = {.hint = t->effort.hint, .runs = MOST_RUNS};
        sp_fault fault = sp_judge(t->ctx, &t->trials[i], 0, &effort);
        if (fault.kind && sp_fault_harm(&fault) == SP_HARM_TOLERATED) {
            t->subject = t->trials[i].subject;
            *func = i ? output_of(t, &t->trials[i - 1]) : *func;
            settle(t, &t->trials[i], &fault);
        }
        sp_fault_free(&fault);
    }
}

// Passes leave facts for later ones that our IR cannot hold, so a real pipeline is watched too. The
// function that is left in `func` lives in the program returned, which may be NULL.
static sp_program *blame_watched(triage *t, const sp_func **func) {
    const sp_target *target = t->ctx->whole.target;
    sp_error ignored;
    const char *text;
    sp_program *whole =
        sp_can_prove_stepwise(t->ctx) ? sp_target_program(target, func, 1, &ignored) : NULL;
    const sp_subject *pass =
        whole ? sp_locate_fault(t->ctx, whole, (*func)->name, &t->arena, &text) : NULL;
    sp_program_free(whole);
    sp_program *input =
        pass ? sp_program_read("before.ll", text, strlen(text), target->language, &ignored) : NULL;
    const sp_func *given =
        input ? sp_module_func(sp_program_module(input, false), (*func)->name) : NULL;
    if (!given)
        return input;
    sp_trial trial;
    sp_try(t->ctx, pass, &given, 1, NULL, &trial);
    t->subject = NULL;
    bool is_at_fault = blame(t, &trial, given) == SP_TRIAGE_FOUND;
    t->subject = is_at_fault ? pass : &t->ctx->whole;
    *func = is_at_fault ? given : *func;
    sp_trial_free(&trial);
    return input;
}

// What hid the pass at fault may be gone from the reduced function, such as an op that could not be
// written for the next pass.
static void narrow_again(triage *t, sp_finding *finding) {
    sp_func *small = t->reduced;
    const sp_func *culprit = small;
    for (uint32_t i = t->ctx->passes.count + 1; i--;)
        sp_trial_free(&t->trials[i]);
    t->subject = NULL;
    t->reduced = NULL;
    sp_finding alone = {0};
    bool is_found = narrow(t, &culprit) == SP_TRIAGE_FOUND;
    if (is_found && t->subject == &t->ctx->whole)
        t->watched = blame_watched(t, &culprit);
    if (is_found && t->subject == &t->ctx->whole)
        blame_looseness(t, &culprit);
    if (is_found && t->subject != &t->ctx->whole && reduce(t, culprit, &alone) == SP_TRIAGE_FOUND) {
        sp_finding_free(finding);
        *finding = alone;
        sp_func_free(small);
        return;
    }
    sp_func_free(t->reduced);
    t->subject = &t->ctx->whole;
    t->reduced = small;
}

// Whether the callee, as a function that anyone may call, has a finding with the same harm.
static bool triage_callee(triage *t, const sp_func *callee, sp_finding *finding) {
    sp_func *alone = sp_func_clone(callee);
    alone->name = t->reduced->name;
    SP_EACH_VALUE(op, alone->blocks.at[0])
        if (sp_is_about_callers(op))
            sp_unlink(op);
    sp_trial trial;
    sp_try(t->ctx, &t->ctx->whole, (const sp_func *[]){alone}, 1, NULL, &trial);
    sp_fault fault =
        sp_judge(t->ctx, &trial, 0, &(sp_effort){.runs = MOST_RUNS, .sought = 1U << t->like.harm});
    sp_triage_plan plan = {t->plan->deadline, .keeps_harm = true};
    bool found = sp_has_like_harm(&t->like, &fault) &&
                 sp_triage(t->ctx, alone, &fault, &plan, finding) == SP_TRIAGE_FOUND;
    sp_fault_free(&fault);
    sp_trial_free(&trial);
    sp_func_free(alone);
    return found;
}

// The reducer leaves the module's own callees whole, so the fault may lie in one that has stayed.
static void look_into_callees(triage *t, sp_finding *finding) {
    SP_EACH_BLOCK(block, t->reduced) {
        SP_EACH_VALUE(op, block) {
            const sp_func *callee =
                op->op == SP_OP_CALL && op->args[0]->op == SP_OP_GLOBAL
                    ? sp_module_func(t->reduced->module, op->args[0]->global->name)
                    : NULL;
            sp_finding own = {0};
            if (callee && triage_callee(t, callee, &own)) {
                sp_finding_free(finding);
                *finding = own;
                return;
            }
            sp_finding_free(&own);
        }
    }
}

const sp_subject *sp_culprit_of(sp_context *ctx, const sp_func *func, const sp_fault *fault) {
    triage t = begin(ctx, func, fault, &(sp_triage_plan){.keeps_harm = true});
    t.effort.runs = fault->runs;
    narrow(&t, &func);
    finish(&t);
    return t.subject;
}

sp_triage_end sp_triage(sp_context *ctx, const sp_func *func, const sp_fault *fault,
                        const sp_triage_plan *plan, sp_finding *finding) {
    triage t = begin(ctx, func, fault, plan);
    *finding = (sp_finding){0};
    const sp_func *culprit = func;
    sp_triage_end end = narrow(&t, &culprit);
    if (end == SP_TRIAGE_FOUND)
        end = reduce(&t, culprit, finding);
    if (end == SP_TRIAGE_FOUND && t.subject == &ctx->whole && ctx->passes.count && !is_hurried(&t))
        narrow_again(&t, finding);
    if (end == SP_TRIAGE_FOUND && !plan->keeps_harm && t.like.kind == SP_MISCOMPILE &&
        !is_hurried(&t))
        look_into_callees(&t, finding);
    if (end == SP_TRIAGE_FOUND && plan->needs)
        *plan->needs = sp_needs_of(t.reduced);
    if (end == SP_TRIAGE_FOUND && plan->also && t.like.kind == SP_MISCOMPILE &&
        t.like.harm != SP_HARM_TOLERATED)
        look_behind(&t, culprit);
    finish(&t);
    return end;
}
