// `storeproof reduce` and `recheck` for the machine's passes.
#include <stdlib.h>
#include <string.h>

#include "cli/findings/target.h"
#include "cli/machine/machine.h"
#include "core/base/clock.h"
#include "fuzz/campaign/harm.h"
#include "fuzz/target/child.h"
#include "fuzz/target/shell.h"

enum { DEFAULT_SECONDS = 300 };

typedef struct search {
    sp_arena arena;
    sp_mach_pipeline *pipeline;
    sp_mach_lab lab;
    sp_any_func func;        // the first that has the worst fault
    sp_mach_outcome outcome; // its outcome, or else the worst
    const char *failure;     // where that is a crash or a hang
} search;

typedef struct rehearsal {
    const sp_mach_pipeline *pipeline;
    sp_any_func func;
} rehearsal;

static int rehearse(void *context) {
    const rehearsal *r = context;
    sp_run_stages_unchecked(r->pipeline, r->func);
    return 0;
}

// The passes run in this process, so a child goes first. Returns "crash", "hang" or NULL.
static const char *failure_of_passes(const search *s, sp_any_func func, double seconds) {
    sp_child_result child = sp_child_run(&(sp_child){
        .body = rehearse, .context = &(rehearsal){s->pipeline, func}, .timeout = seconds});
    free(child.output);
    return child.end == SP_CHILD_TIMED_OUT                    ? "hang"
           : child.end == SP_CHILD_NOT_STARTED || !child.code ? NULL
                                                              : "crash";
}

static bool find_fault(search *s, const sp_options *options, const char *target,
                       sp_program *program, const char *function, sp_error *error) {
    sp_any_funcs funcs = {0};
    s->lab.pipeline = s->pipeline = sp_open_machine_target(target, program, error);
    s->lab.check = options->check;
    if (!s->pipeline || !sp_select_any_funcs(&s->arena, program, function, &funcs, error))
        return false;
    if (!program->mach)
        sp_program_module(program, false)->loosenesses = 0; // they are LLVM's, not the core's
    for (uint32_t i = 0; i < funcs.count && sp_mach_outcome_harm(&s->outcome) != SP_HARM_VALUE;
         i++) {
        const char *failure = failure_of_passes(s, funcs.at[i], options->target.timeout);
        sp_mach_outcome outcome = {SP_UNKNOWN, .reason = "the passes did not finish"};
        if (failure)
            outcome.finding.facts = json_pack("{ss}", "kind", failure);
        else
            outcome = sp_examine_mach(&s->lab, funcs.at[i]);
        bool worse = sp_mach_outcome_harm(&outcome) < sp_mach_outcome_harm(&s->outcome) ||
                     (!s->outcome.finding.facts && (!i || outcome.verdict < s->outcome.verdict));
        sp_mach_outcome_free(worse ? &s->outcome : &outcome);
        if (worse) {
            s->outcome = outcome;
            s->func = funcs.at[i];
            s->failure = failure;
        }
    }
    return true;
}

static void close_search(search *s) {
    sp_mach_outcome_free(&s->outcome);
    sp_mach_checker_close(&s->lab.checker);
    sp_mach_pipeline_free(s->pipeline);
    sp_arena_free(&s->arena);
}

static void print_fault(FILE *out, search *s) {
    sp_print_plain(out, s->outcome.text ? s->outcome.text
                                        : sp_format(&s->arena, "  %s\n", s->outcome.reason));
}

static sp_exit report_no_fault(const sp_options *options, const search *s, json_t *line) {
    json_object_update_new(line, json_pack("{ss so ss}", "kind", "none", "summary",
                                           sp_json_text(s->outcome.reason), "verdict",
                                           sp_verdict_name(s->outcome.verdict)));
    if (options->json)
        sp_print_json(stdout, line);
    if (s->outcome.verdict == SP_PROVED)
        return sp_refuse("nothing to reduce: the target's output is proved right");
    sp_refuse("nothing to reduce: no fault was found (%s: %s)", sp_verdict_name(s->outcome.verdict),
              s->outcome.reason);
    return SP_EXIT_UNDECIDED;
}

static sp_exit report_reduced(const sp_options *options, search *s, json_t *line) {
    static const char *const shared[] = {"kind", "harm",         "summary",       "pass",
                                         "rule", "instructions", "counterexample"};
    const json_t *facts = s->outcome.finding.facts;
    const char *text = s->outcome.finding.texts[SP_FILE_BEFORE];
    const char *path = sp_option_text(options, "output");
    bool to_file = path && strcmp(path, "-") != 0;
    bool finished = json_is_true(json_object_get(facts, "reduced"));
    const char *command =
        sp_format(&s->arena, "storeproof check %s --target %s",
                  to_file ? sp_shell_word(&s->arena, path)
                          : sp_format(&s->arena, "reduced.%s", sp_json_member(facts, "language")),
                  sp_json_member(facts, "reduced_target"));
    sp_error error;
    if ((to_file || !options->json) && !sp_write_file(to_file ? path : "-", text, &error))
        return sp_complain(&error);
    for (size_t i = 0; i < SP_COUNT_OF(shared); i++)
        json_object_set(line, shared[i], json_object_get(facts, shared[i]));
    json_object_update_new(line, json_pack("{sb so so*}", "finished", finished, "command",
                                           sp_json_text(command), "text",
                                           to_file ? NULL : sp_json_text(text)));
    if (options->json) {
        sp_print_json(stdout, line);
        return SP_EXIT_OK;
    }
    FILE *out = to_file ? stdout : stderr;
    fprintf(out, "%s in %s: %u instructions reduced to %d in %.2f s%s\n",
            sp_json_member(facts, "kind"), sp_json_member(facts, "pass"), sp_any_size(s->func),
            (int)json_integer_value(json_object_get(facts, "instructions")),
            json_number_value(json_object_get(line, "seconds")),
            finished ? "" : ", and not to the end");
    print_fault(out, s);
    sp_print_plain(out, sp_format(&s->arena, "to see it: %s\n", command));
    return SP_EXIT_OK;
}

sp_exit sp_reduce_machine(const sp_options *options, const char *target, sp_program *program,
                          const char *function, const json_t *stored) {
    double seconds = DEFAULT_SECONDS, began = sp_now();
    search s = {0};
    sp_error error;
    if (sp_text_equal(sp_option_text(options, "emit"), "lit"))
        return sp_refuse("--emit lit needs a target of the form llvm:PASSES");
    if (!sp_option_seconds(options, "time", &seconds, &error) ||
        !find_fault(&s, options, target, program, function, &error) ||
        (s.failure &&
         !sp_fail(
             &error, program->file, 0,
             "the passes %s on @%s, and for the machine only a wrong or invalid result is reduced",
             s.failure, sp_any_name(s.func)))) {
        close_search(&s);
        return sp_complain(&error);
    }
    const json_t *now = s.outcome.finding.facts;
    if (now &&
        sp_is_other_fault(stored, sp_json_member(now, "kind"), sp_finding_harm(now), &error)) {
        close_search(&s);
        sp_refuse("nothing to reduce: %s", error.cause);
        return SP_EXIT_UNDECIDED;
    }
    if (now)
        sp_reduce_mach_fault(&s.lab, s.func, began + seconds, &s.outcome);
    json_t *line = json_pack("{sI sf}", "instructions_before", (json_int_t)sp_any_size(s.func),
                             "seconds", sp_now() - began);
    sp_exit status = s.outcome.finding.facts ? report_reduced(options, &s, line)
                                             : report_no_fault(options, &s, line);
    json_decref(line);
    close_search(&s);
    return status;
}

bool sp_recheck_machine(const sp_options *options, const char *folder, const sp_finding *finding,
                        bool in_full, sp_rechecks *counts, sp_error *error) {
    search s = {0};
    const json_t *facts = finding->facts;
    sp_target_spec target;
    sp_program *program =
        sp_finding_target(&s.arena, options, folder, facts, &target, error)
            ? sp_load_any_program(sp_finding_path(&s.arena, folder, facts, SP_FILE_BEFORE), error)
            : NULL;
    bool ran =
        program && find_fault(&s, options, target.text, program, sp_finding_function(facts), error);
    sp_rechecked now = {s.outcome.verdict, !s.outcome.refused, false, s.outcome.finding.facts,
                        s.outcome.reason};
    if (ran)
        sp_report_rechecked(options, facts, &now, counts);
    if (ran && in_full && s.outcome.text)
        print_fault(stdout, &s);
    close_search(&s);
    sp_program_free(program);
    return ran;
}
