// The driver of reductions, for every compiler. It keeps the checker's verdict and cause. Running
// then tells whether the fault reaches the program's output, as later passes may yet hide it.
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/format.h"
#include "core/base/stream.h"
#include "core/base/words.h"
#include "fuzz/triage/filter_faults.h"
#include "fuzz/triage/step_faults.h"

enum { LONGEST_OUTPUT = 2000, RUN_SECONDS = 600, LEAST_RUNS = 96 };

typedef struct reduction {
    sp_context *ctx;
    const sp_case *plan;
    const sp_subject *subject;
    const sp_source_part *row; // all zero for a filter
    sp_arena arena;
    const char *file;
    json_t *like;
    sp_fault_search search;
    bool is_filter, runs_suffice, is_part, must_show;
    char complaint[256];
} reduction;

static sp_diagnosis judge_text(reduction *r, const char *text) {
    if (r->is_filter)
        return sp_judge_filtered(r->ctx, r->subject, r->file, text, &r->search);
    sp_compiled made = {0};
    sp_compile(r->ctx, r->subject->target, r->file, text, &made);
    snprintf(r->complaint, sizeof r->complaint, "%s",
             made.errors && !r->is_part ? made.errors : "");
    sp_diagnosis found = sp_judge_units(r->ctx, r->subject->target, &made, &r->search);
    sp_compiled_free(r->subject->target, &made);
    return found;
}

static sp_shown_run run(const reduction *r, sp_arena *arena, const char *text) {
    if (!r->plan->is_trusted)
        return (sp_shown_run){.obstacle =
                                  sp_format(arena,
                                            "no run of yours has recorded it. If you trust it, "
                                            "reduce the finding's before.%s with --target %s",
                                            r->row->extension, r->ctx->whole.text)};
    sp_pulse_set(r->ctx->pulse, SP_CHECKING, RUN_SECONDS);
    return r->row->run(r->subject->target, arena, text);
}

static bool is_hurried(const reduction *r) {
    return r->ctx->pulse && r->ctx->pulse->hurry;
}

// The input that showed the fault last is the likeliest to show it next.
static void take_hint(reduction *r, const json_t *facts) {
    if (json_object_get(facts, "counterexample"))
        json_object_set(r->like, "counterexample", json_object_get(facts, "counterexample"));
}

static bool keeps_fault(void *context, const char *text) {
    reduction *r = context;
    if (is_hurried(r))
        return false;
    sp_arena arena = {0};
    text = r->is_part ? r->row->assemble(&arena, &text, 1) : text;
    sp_diagnosis found = judge_text(r, text);
    bool keeps = found.finding.facts && (!r->must_show || run(r, &arena, text).differ);
    take_hint(r, found.finding.facts);
    sp_diagnosis_free(&found);
    sp_arena_free(&arena);
    return keeps;
}

static const char *complaint(void *context) {
    return ((reduction *)context)->complaint;
}

static void screen(void *context, const char *text, const char *const *functions, uint32_t count,
                   bool *marks) {
    reduction *r = context;
    sp_compiled made = {0};
    sp_fault_search search = r->search;
    if (!is_hurried(r))
        sp_compile(r->ctx, r->subject->target, r->file, text, &made);
    for (uint32_t i = 0; i < count; i++) {
        search.function = functions[i];
        sp_diagnosis found = sp_judge_units(r->ctx, r->subject->target, &made, &search);
        marks[i] = found.finding.facts || made.status != SP_TARGET_RAN;
        sp_diagnosis_free(&found);
    }
    sp_compiled_free(r->subject->target, &made);
}

// The solver is left out of it, unless the fault needs that.
static const char *shrink(reduction *r, const char *text) {
    r->search.only_runs = r->runs_suffice;
    r->search.only_runs = r->search.only_runs && keeps_fault(r, text);
    r->search.quick = true;
    r->search.quick = r->search.only_runs || keeps_fault(r, text);
    // A crash is the whole file's, and so tells nothing of one function among many.
    bool screens = !r->is_filter && json_object_get(r->like, "counterexample");
    sp_text_oracle oracle = {keeps_fault, r, r->plan->deadline, complaint, screens ? screen : NULL};
    char *small = r->search.quick || keeps_fault(r, text)
                      ? (r->is_filter ? sp_reduce_text : r->row->reduce)(text, &oracle)
                      : NULL;
    text = small ? sp_strdup(&r->arena, small) : text;
    free(small);
    r->search.quick = r->search.only_runs = false;
    return text;
}

static uint32_t count_lines(const char *text) {
    uint32_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

static void describe_run(reduction *r, sp_diagnosis *found, const char *text) {
    sp_arena *arena = &r->arena;
    sp_shown_run shown = run(r, arena, text);
    json_t *facts = found->finding.facts;
    const char *words =
        shown.obstacle ? sp_format(arena, "the program was not run: %s", shown.obstacle)
        : shown.differ
            ? sp_format(arena, "its output differs from that under %s", shown.plain_flags)
            : sp_format(arena,
                        "its output is the same as under %s: later passes hide the fault, or it "
                        "takes an input that was not tried",
                        shown.plain_flags);
    json_object_update_new(facts,
                           json_pack("{sb so}", "shown", shown.differ, "run", sp_json_text(words)));
    if (shown.differ)
        json_object_update_new(
            facts,
            json_pack("{so so}", "output",
                      sp_json_text(sp_format(arena, "%.*s", LONGEST_OUTPUT, shown.optimized)),
                      "right_output",
                      sp_json_text(sp_format(arena, "%.*s", LONGEST_OUTPUT, shown.plain))));
}

static const char *reduce_filtered(reduction *r) {
    sp_fault_search candidates = r->search;
    candidates.quick = true;
    candidates.only_runs = r->runs_suffice;
    sp_narrowed narrowed = sp_narrow_filtered(r->plan, &candidates, &r->arena);
    bool is_reduced = narrowed.facts;
    take_hint(r, narrowed.facts);
    json_decref(narrowed.facts);
    r->subject = narrowed.subject;
    r->search.function = is_reduced ? NULL : r->search.function;
    return is_reduced || r->subject->target->language != SP_LANGUAGE_LL ? narrowed.text
                                                                        : shrink(r, narrowed.text);
}

static const char *reduce_source(reduction *r, const char *text, const char **input) {
    bool is_wrong = json_object_get(r->like, "counterexample");
    r->must_show =
        r->row->run && is_wrong && !r->plan->is_generated && run(r, &r->arena, text).differ;
    text = shrink(r, text);
    if (!r->is_part)
        return text;
    // The cause is surer once the other changes are gone, so now only the pass and the harm must
    // stay.
    if (is_wrong && !r->row->blame) {
        json_object_del(r->like, "cause");
        text = shrink(r, text);
    }
    sp_pulse_set(r->ctx->pulse, SP_CHECKING, RUN_SECONDS);
    r->row->complete(r->subject->target, &r->arena, &text, input);
    return text;
}

// The result is judged from its own text, so that the facts are about its lines.
static sp_diagnosis judge_result(reduction *r, const char *text) {
    // The solver may take up all the time that runs would have needed.
    r->search.only_runs = r->runs_suffice;
    sp_diagnosis last = judge_text(r, text);
    if (last.finding.facts || !r->search.only_runs)
        return last;
    r->search.only_runs = false;
    return judge_text(r, text);
}

static void complete(reduction *r, sp_diagnosis *found, const char *text, const char *input) {
    json_t *facts = found->finding.facts;
    found->culprit = r->is_filter ? r->subject->target : r->ctx->whole.target;
    found->finding.texts[SP_FILE_INPUT] = strdup(input);
    if (!found->finding.texts[SP_FILE_BEFORE])
        found->finding.texts[SP_FILE_BEFORE] = strdup(text);
    if (!json_object_get(facts, "instructions"))
        json_object_set_new(facts, "instructions", json_integer(count_lines(text)));
    if (r->row->blame && !is_hurried(r)) {
        sp_pulse_set(r->ctx->pulse, SP_CHECKING, RUN_SECONDS);
        r->row->blame(r->subject->target, text, facts);
        sp_finding_christen(facts);
    }
    if (r->row->run && json_object_get(facts, "counterexample"))
        describe_run(r, found, text);
}

static bool reduce(reduction *r, sp_diagnosis *found) {
    const sp_case *plan = r->plan;
    double began = sp_now();
    const char *language = sp_json_member(r->like, "language"),
               *side = found->finding.texts[SP_FILE_BEFORE];
    const char *text = side ? side : plan->text;
    bool is_whole = plan->is_generated && !strcmp(language, r->ctx->whole.target->extension);
    const char *input = sp_strdup(&r->arena, is_whole ? plan->text : text);
    r->file = plan->reduced_file && !side ? plan->reduced_file
                                          : sp_format(&r->arena, "before.%s", language);
    r->search.guarded = !side && !r->is_filter;
    const json_t *counted = json_object_get(r->like, "instructions");
    uint32_t size = counted ? (uint32_t)json_integer_value(counted) : count_lines(text);
    text = r->is_filter ? reduce_filtered(r) : reduce_source(r, text, &input);
    bool finished = sp_now() < plan->deadline && !is_hurried(r);
    sp_diagnosis last = judge_result(r, text);
    bool shows = last.finding.facts;
    if (shows || !side) {
        sp_diagnosis_free(found);
        *found = last;
    }
    if (!found->finding.facts)
        return false;
    found->size = size;
    complete(r, found, text, input);
    json_object_update_new(found->finding.facts, json_pack("{sb sf}", "reduced", shows && finished,
                                                           "reduce_seconds", sp_now() - began));
    return true;
}

bool sp_reduce_fault(const sp_case *c, sp_diagnosis *found) {
    const sp_target *whole = c->ctx->whole.target;
    reduction r = {c->ctx,
                   c,
                   &c->ctx->whole,
                   &whole->compiler->source,
                   .like = json_copy(found->finding.facts),
                   .is_filter = !sp_shows_steps(whole->compiler)};
    sp_target_spec spec = {sp_strdup(&r.arena, found->alone), .timeout = whole->spec.timeout};
    sp_error ignored;
    sp_subject alone = {.target = *spec.text ? sp_target_open(&spec, &ignored) : NULL};
    sp_likeness likeness = found->likeness;
    r.subject = alone.target ? &alone : r.subject;
    r.is_part = c->is_generated && r.row->assemble;
    r.runs_suffice = r.is_filter ? found->runs : r.row->campaign_percent > 0;
    r.search = (sp_fault_search){
        r.is_part ? NULL : json_string_value(json_object_get(r.like, "function")), .like = r.like,
        .likeness = &likeness, .runs = LEAST_RUNS + SP_RUNS_MARGIN * found->runs};
    bool happens = reduce(&r, found);
    json_decref(r.like);
    sp_target_close(alone.target);
    sp_arena_free(&r.arena);
    return happens;
}
