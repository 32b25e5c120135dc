// `storeproof reduce`: shrinks a file or a finding, and keeps its fault.
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bridge/system/shell.h"
#include "cli/common/input.h"
#include "cli/common/output.h"
#include "cli/findings/target.h"
#include "core/base/clock.h"
#include "core/base/words.h"
#include "fuzz/triage/stepwise.h"
#include "results/harm.h"
#include "results/trust.h"

enum { DEFAULT_SECONDS = 300 };

typedef struct job {
    const sp_options *options;
    sp_arena arena;
    sp_finding finding;
    sp_program *program;
    sp_context ctx;
    sp_case reduction;
    const char *output;
    uint32_t as_lit;
    double seconds, started;
} job;

// A file in the other language is written in the target's.
static bool take_text(job *j, sp_error *error) {
    const sp_target *target = j->ctx.whole.target;
    if ((j->program->llvm != NULL) == (target->language == SP_LANGUAGE_LL))
        return true;
    const sp_module *module = sp_program_module(j->program, false);
    char *text = sp_target_source(target, (const sp_func *const *)module->funcs.at,
                                  module->funcs.count, error);
    j->reduction.text = sp_strdup(&j->arena, text);
    free(text);
    return j->reduction.text;
}

// In a whole pipeline, the fault may show only on what earlier passes have made of several
// functions.
static bool narrow_to_pass(job *j, sp_context_settings *settings, sp_error *error) {
    const char *input;
    const sp_subject *pass =
        j->reduction.stored
            ? NULL
            : sp_locate_fault(&j->ctx, j->program, j->reduction.function, &j->arena, &input);
    if (!pass)
        return true;
    settings->target.text = sp_strdup(&j->arena, pass->text);
    j->reduction.text = input;
    sp_context_close(&j->ctx);
    return sp_context_open(&j->ctx, settings, error);
}

// The language of the file may decide which compiler the target is.
static bool load_input(job *j, sp_target_spec *spec, sp_error *error) {
    bool loaded = sp_load_input(&j->arena, j->reduction.file, sp_compiler_for(spec), &j->program,
                                &j->reduction.text, error);
    spec->language = j->program ? sp_program_extension(j->program) : spec->language;
    return loaded;
}

static bool open_job(job *j, sp_error *error) {
    const sp_options *options = j->options;
    const char *path = options->operands.at[0];
    sp_context_settings settings = {options->target, NULL, options->check};
    j->reduction =
        (sp_case){.ctx = &j->ctx, .file = path, .function = options->function, .is_trusted = true};
    if (sp_disk_is_folder(path)) {
        if (!sp_finding_read(path, &j->finding, error) ||
            !sp_use_llvm_of(options, j->finding.facts, error) ||
            !sp_finding_target(&j->arena, options, path, j->finding.facts, &settings.target, error))
            return false;
        sp_finding_learn_harm(&j->finding);
        settings.target.isolated = false;
        j->reduction.is_trusted = sp_is_trusted(
            SP_RUNNABLE_SOURCE, (const char *[]){j->finding.texts[SP_FILE_BEFORE]}, 1);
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
    if (!load_input(j, &settings.target, error) || !sp_context_open(&j->ctx, &settings, error))
        return false;
    const sp_compiler *row = j->ctx.whole.target->compiler;
    if (j->as_lit && !row->ir.test_of)
        return sp_fail(error, NULL, 0, "--emit lit needs a target of the form llvm:PASSES");
    return sp_shows_steps(row) || (take_text(j, error) && narrow_to_pass(j, &settings, error));
}

static void print_json(job *j, const sp_diagnosis *found, const char *text, const char *command) {
    json_t *facts = found->finding.facts;
    json_t *line =
        facts ? json_copy(facts)
              : json_pack("{ss so ss}", "kind", sp_fault_name(SP_NO_FAULT), "summary",
                          sp_json_text(found->reason), "verdict", sp_verdict_name(found->verdict));
    json_object_update_new(line,
                           json_pack("{sI sf sO* so* so*}", "instructions_before",
                                     (json_int_t)found->size, "seconds", sp_now() - j->started,
                                     "finished", json_object_get(facts, "reduced"), "command",
                                     command ? sp_json_text(command) : NULL, "text",
                                     text && !j->output ? sp_json_text(text) : NULL));
    sp_print_json(stdout, line);
    json_decref(line);
}

static void print_summary(job *j, const sp_diagnosis *found, const char *command) {
    FILE *out = j->output ? stdout : stderr;
    const json_t *facts = found->finding.facts;
    sp_print_plain(
        out,
        sp_format(
            &j->arena, "%s in %s: %u %s reduced to %d in %.2f s%s\n", sp_json_member(facts, "kind"),
            sp_json_member(facts, "pass"), found->size,
            found->culprit->compiler->source.extension ? "lines" : "instructions",
            (int)json_integer_value(json_object_get(facts, "instructions")), sp_now() - j->started,
            json_is_true(json_object_get(facts, "reduced")) ? "" : ", when the time ran out"));
    sp_print_diagnosis(out, found);
    sp_print_plain(out, sp_format(&j->arena, "to see it: %s\n", command));
}

static sp_exit report_no_fault(job *j, const sp_diagnosis *found) {
    if (j->options->json)
        print_json(j, found, NULL, NULL);
    if (found->verdict == SP_PROVED)
        return sp_refuse("nothing to reduce: %s",
                         found->changed ? "the target's output is proved right"
                         : strstr(j->reduction.text, " optnone")
                             ? "the target changes nothing, and LLVM skips functions that are "
                               "optnone: compile with -O2 -Xclang -disable-llvm-passes"
                             : "the target changes nothing");
    if (found->verdict == SP_REFUTED)
        sp_refuse("nothing to reduce: %s", found->reason);
    else
        sp_refuse("nothing to reduce: no fault was found (%s: %s)", sp_verdict_name(found->verdict),
                  found->reason);
    return SP_EXIT_UNDECIDED;
}

static const char *command_for(job *j, const sp_diagnosis *found) {
    const json_t *facts = found->finding.facts;
    const sp_target *target = found->culprit;
    const char *language = sp_json_member(facts, "language"),
               *alone = sp_json_member(facts, "reduced_target");
    const char *file = j->output || !*language ? j->reduction.reduced_file
                                               : sp_format(&j->arena, "reduced.%s", language);
    if (target->compiler->ir.command)
        return target->compiler->ir.command(&j->arena, target, file);
    return sp_format(&j->arena, "storeproof check %s --target %s", sp_shell_word(&j->arena, file),
                     sp_shell_word(&j->arena, *alone ? alone : target->spec.text));
}

static sp_exit report(job *j, const sp_diagnosis *found) {
    sp_error error;
    const char *text = found->finding.texts[SP_FILE_BEFORE], *command = command_for(j, found);
    char *lit = j->as_lit ? found->culprit->compiler->ir.test_of(found->culprit,
                                                                 found->finding.facts, text, &error)
                          : NULL;
    text = j->as_lit ? lit : text;
    bool goes_in_json = j->options->json && !j->output;
    bool written =
        text && (goes_in_json || sp_write_file(j->output ? j->output : "-", text, &error));
    if (written && j->options->json)
        print_json(j, found, text, command);
    else if (written)
        print_summary(j, found, command);
    free(lit);
    return written ? SP_EXIT_OK : sp_complain(&error);
}

static sp_exit reduce(job *j) {
    sp_diagnosis found;
    sp_error error;
    j->reduction.deadline = sp_now() + j->seconds;
    j->reduction.reduced_file =
        j->output ? j->output : sp_format(&j->arena, "reduced.%s", j->ctx.whole.target->extension);
    sp_exit status = !sp_reduce_case(&j->reduction, &found, &error) ? sp_complain(&error)
                     : found.finding.facts                          ? report(j, &found)
                                                                    : report_no_fault(j, &found);
    sp_diagnosis_free(&found);
    return status;
}

// A target in this process is fast, but a candidate may crash it or hang it. So a child goes first,
// and if that dies the work is done again with a process for each candidate.
static sp_exit reduce_with_net(job *j) {
    pid_t child = j->ctx.whole.target->in_process ? fork() : -1;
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
    j->ctx.guarded = j->ctx.whole.target->in_process;
    return reduce(j);
}

static sp_exit run(const sp_options *options) {
    job j = {.options = options, .seconds = DEFAULT_SECONDS, .started = sp_now()};
    j.output = sp_option_text(options, "output");
    j.output = j.output && strcmp(j.output, "-") != 0 ? j.output : NULL;
    sp_error error;
    bool ready = sp_option_choice(options, "emit", "input|lit", &j.as_lit, &error) &&
                 sp_option_seconds(options, "time", &j.seconds, &error) && open_job(&j, &error);
    sp_exit status = ready ? reduce_with_net(&j) : sp_complain(&error);
    sp_context_close(&j.ctx);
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
