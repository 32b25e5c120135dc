// `storeproof reduce`: shrinks a file or a finding, and keeps its fault.
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/common/input.h"
#include "cli/common/output.h"
#include "cli/findings/reproducer.h"
#include "cli/findings/target.h"
#include "cli/go/target.h"
#include "cli/machine/machine.h"
#include "core/base/clock.h"
#include "fuzz/campaign/counterexample.h"
#include "fuzz/campaign/harm.h"
#include "fuzz/campaign/stepwise.h"

enum { DEFAULT_SECONDS = 300 };

typedef struct job {
    const sp_options *options;
    sp_arena arena;
    sp_finding finding;
    sp_program *program;
    const char *machine_target; // where the program or the passes are the machine's
    sp_lab lab;
    sp_reduction_job reduction;
    const char *output;
    uint32_t as_lit;
    double seconds, started;
} job;

// A file in the other language is written in the target's.
static bool take_text(job *j, sp_error *error) {
    const sp_target *target = j->lab.whole.target;
    if ((j->program->llvm != NULL) == (target->language == SP_LANGUAGE_LL)) {
        j->reduction.text = sp_program_text(j->program);
        return true;
    }
    const sp_module *module = sp_program_module(j->program, false);
    char *text = sp_target_source(target, (const sp_func *const *)module->funcs.at,
                                  module->funcs.count, error);
    j->reduction.text = sp_strdup(&j->arena, text);
    free(text);
    return j->reduction.text;
}

// In a whole pipeline, the fault may show only on what earlier passes have made of several
// functions.
static bool narrow_to_pass(job *j, sp_lab_settings *settings, sp_error *error) {
    const char *input;
    const sp_subject *pass =
        j->reduction.stored
            ? NULL
            : sp_locate_fault(&j->lab, j->program, j->reduction.function, &j->arena, &input);
    if (!pass)
        return true;
    settings->target.text = sp_strdup(&j->arena, pass->text);
    j->reduction.text = input;
    sp_lab_close(&j->lab);
    return sp_lab_open(&j->lab, settings, error);
}

static bool open_job(job *j, sp_error *error) {
    const sp_options *options = j->options;
    const char *path = options->operands.at[0];
    sp_lab_settings settings = {options->target, NULL, options->check, sp_counterexample_json};
    j->reduction = (sp_reduction_job){.lab = &j->lab, .file = path, .function = options->function};
    if (sp_disk_is_folder(path)) {
        if (!sp_finding_read(path, &j->finding, error) ||
            !sp_use_llvm_of(options, j->finding.facts, error) ||
            !sp_finding_target(&j->arena, options, path, j->finding.facts, &settings.target, error))
            return false;
        sp_finding_learn_harm(&j->finding);
        settings.target.isolated = false;
        j->reduction.file = sp_finding_path(&j->arena, path, j->finding.facts, SP_FILE_BEFORE);
        const char *function = sp_finding_function(j->finding.facts);
        if (!options->function || sp_text_equal(options->function, function)) {
            j->reduction.function = function;
            j->reduction.stored = j->finding.facts;
        }
        settings.check.equivalent |= json_is_true(json_object_get(j->finding.facts, "reversed"));
    }
    if (!settings.target.text || !*settings.target.text)
        return sp_fail(error, NULL, 0, "reduce needs --target");
    j->program = sp_load_any_program(j->reduction.file, error);
    if (j->program && (j->program->mach || sp_target_is_machine(settings.target.text))) {
        j->machine_target = settings.target.text;
        return true;
    }
    if (!j->program || !sp_lab_open(&j->lab, &settings, error))
        return false;
    sp_target_kind kind = j->lab.whole.target->kind;
    if (j->as_lit && kind != SP_TARGET_LLVM && kind != SP_TARGET_OPT)
        return sp_fail(error, NULL, 0, "--emit lit needs a target of the form llvm:PASSES");
    return take_text(j, error) && narrow_to_pass(j, &settings, error);
}

static void print_json(job *j, const sp_reduction *result, const char *text, const char *command) {
    json_t *line =
        json_pack("{ss so sI sf}", "kind", sp_fault_name(result->kind), "summary",
                  sp_json_text(result->summary), "instructions_before",
                  (json_int_t)result->instructions_before, "seconds", sp_now() - j->started);
    if (result->kind)
        json_object_update_new(
            line, json_pack("{so sI sb so so* so*}", "pass", sp_json_text(result->subject->pass),
                            "instructions", (json_int_t)result->instructions, "finished",
                            result->finished, "command", sp_json_text(command), "text",
                            j->output ? NULL : sp_json_text(text), "counterexample",
                            result->counterexample ? sp_counterexample_json(result->counterexample)
                                                   : NULL));
    else
        json_object_set_new(line, "verdict", json_string(sp_verdict_name(result->verdict)));
    if (result->counterexample)
        sp_finding_set_harm(line, result->counterexample);
    else if (result->kind)
        json_object_set_new(line, "harm", json_string(sp_harm_name(SP_HARM_VALUE)));
    sp_print_json(stdout, line);
    json_decref(line);
}

static void print_summary(job *j, const sp_reduction *result, const char *command) {
    FILE *out = j->output ? stdout : stderr;
    sp_print_plain(out, sp_format(&j->arena, "%s in %s: %u instructions reduced to %u in %.2f s%s",
                                  sp_fault_name(result->kind), result->subject->pass,
                                  result->instructions_before, result->instructions,
                                  sp_now() - j->started,
                                  result->finished ? "" : ", when the time ran out"));
    (void)fputc('\n', out);
    if (result->counterexample) {
        sp_print_counterexample(out, result->counterexample);
    } else {
        sp_print_plain(out, sp_format(&j->arena, "  %s", result->summary));
        (void)fputc('\n', out);
    }
    sp_print_plain(out, sp_format(&j->arena, "to see it: %s", command));
    (void)fputc('\n', out);
}

static sp_exit report_no_fault(job *j, const sp_reduction *result) {
    if (j->options->json)
        print_json(j, result, NULL, NULL);
    if (result->verdict == SP_PROVED)
        return sp_refuse("nothing to reduce: %s",
                         result->changed ? "the target's output is proved right"
                         : strstr(j->reduction.text, " optnone")
                             ? "the target changes nothing, and LLVM skips functions that are "
                               "optnone: compile with -O2 -Xclang -disable-llvm-passes"
                             : "the target changes nothing");
    if (result->other_fault)
        sp_refuse("nothing to reduce: %s", result->summary);
    else
        sp_refuse("nothing to reduce: no fault was found (%s: %s)",
                  sp_verdict_name(result->verdict), result->summary);
    return SP_EXIT_UNDECIDED;
}

static sp_exit report(job *j, const sp_reduction *result) {
    sp_error error;
    char *lit = j->as_lit ? sp_lit_test(result, &error) : NULL;
    const char *text = j->as_lit ? lit : result->text;
    bool goes_in_json = j->options->json && !j->output;
    bool written =
        text && (goes_in_json || sp_write_file(j->output ? j->output : "-", text, &error));
    const char *command = sp_reproducer_command(&j->arena, result, j->reduction.reduced_file);
    if (written && j->options->json)
        print_json(j, result, text, command);
    else if (written)
        print_summary(j, result, command);
    free(lit);
    return written ? SP_EXIT_OK : sp_complain(&error);
}

static sp_exit reduce(job *j) {
    sp_reduction result;
    sp_error error;
    j->reduction.deadline = sp_now() + j->seconds;
    j->reduction.reduced_file =
        j->output ? j->output : sp_format(&j->arena, "reduced.%s", j->lab.whole.target->extension);
    sp_exit status = !sp_reduce_file(&j->reduction, &result, &error) ? sp_complain(&error)
                     : result.kind                                   ? report(j, &result)
                                                                     : report_no_fault(j, &result);
    sp_reduction_free(&result);
    return status;
}

// A target in this process is fast, but a candidate may crash it or hang it. So a child goes first,
// and if that dies the work is done again with a process for each candidate.
static sp_exit reduce_with_net(job *j) {
    pid_t child = j->lab.whole.target->in_process ? fork() : -1;
    if (!child) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        (void)signal(SIGALRM, SIG_DFL);
        alarm((unsigned)(j->seconds + 4 * j->options->check.timeout) +
              (unsigned)SP_PATIENCE_SECONDS);
        sp_exit status = reduce(j);
        _exit(fflush(stdout) ? SP_EXIT_USAGE : (int)status);
    }
    int status = 0;
    if (child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status))
        return (sp_exit)WEXITSTATUS(status);
    j->lab.guarded = j->lab.whole.target->in_process;
    return reduce(j);
}

static sp_exit run(const sp_options *options) {
    if (sp_target_is_go(options) || sp_is_go_finding(options->operands.at[0]))
        return sp_reduce_go(options);
    job j = {.options = options, .seconds = DEFAULT_SECONDS, .started = sp_now()};
    j.output = sp_option_text(options, "output");
    j.output = j.output && strcmp(j.output, "-") != 0 ? j.output : NULL;
    sp_error error;
    bool ready = sp_option_choice(options, "emit", "input|lit", &j.as_lit, &error) &&
                 sp_option_seconds(options, "time", &j.seconds, &error) && open_job(&j, &error);
    sp_exit status = !ready ? sp_complain(&error)
                     : j.machine_target
                         ? sp_reduce_machine(options, j.machine_target, j.program,
                                             j.reduction.function, j.reduction.stored)
                         : reduce_with_net(&j);
    sp_lab_close(&j.lab);
    sp_program_free(j.program);
    sp_finding_free(&j.finding);
    sp_arena_free(&j.arena);
    return status;
}

static const sp_option own_options[] = {
    {"output", "OUT", "write the result here, and not to standard output", 'o', 0},
    {"emit", "input|lit", "lit adds a RUN line and checks, for LLVM's tests", 0, 0},
    {"time", "SECONDS", "keep what there is by then (default 300)", 0, 0},
    {0},
};

const sp_command sp_command_reduce = {
    .name = "reduce",
    .summary = "shrink a failing input, keeping its fault",
    .usage = "FILE --target T [-o OUT]\nFINDING [-o OUT]",
    .details =
        "The result does the same harm under one pass, and is still defined. Of a FILE's faults,\n"
        "the worst is taken. A FINDING names its own target. A command, an opt or its arguments\n"
        "come from there only if a run of your own recorded them; otherwise give them again.\n\n"
        "Exit status: 0 reduced; 2 bad input, or the target's output is right; 3 no fault was\n"
        "found, but the output is not proved.\n",
    .options = own_options,
    .common = SP_USES_LLVM | SP_USES_TARGET | SP_USES_TIMEOUT | SP_USES_FUNCTION | SP_USES_JSON,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
