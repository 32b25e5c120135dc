#include "cli/go/target.h"

#include <stdlib.h>

#include "bridge/go/passes.h"
#include "cli/common/input.h"
#include "cli/go/checks.h"
#include "core/base/clock.h"
#include "fuzz/campaign/counterexample.h"
#include "fuzz/campaign/harm.h"
#include "fuzz/campaign/trust.h"
#include "fuzz/go/generate.h"
#include "fuzz/go/program.h"

enum { MOST_FUNCTIONS = 10000, INPUTS_A_FUNCTION = 4, REDUCE_SECONDS = 300 };

bool sp_target_is_go(const sp_options *options) {
    return options->target.text && !strcmp(options->target.text, "go");
}

bool sp_is_go_finding(const char *path) {
    sp_finding finding = {0};
    sp_error ignored;
    bool is_go = sp_disk_is_folder(path) && sp_finding_read(path, &finding, &ignored) &&
                 !strcmp(sp_json_member(finding.facts, "language"), "go");
    sp_finding_free(&finding);
    return is_go;
}

bool sp_open_go_lab(const sp_options *options, const char *passes, sp_go_lab *lab,
                    sp_error *error) {
    *lab = (sp_go_lab){.check = options->check, .describe = sp_counterexample_json};
    if (options->target.opt || options->target.opt_arg_count)
        return sp_fail(error, NULL, 0, "--opt and --opt-arg need --target llvm:PASSES");
    return sp_go_bench_open(&lab->bench, &(sp_go_setup){NULL, options->jobs, stderr, passes},
                            error);
}

// That of a miscompilation, and otherwise the default.
static const char *passes_of(const json_t *facts) {
    const char *pass = sp_json_member(facts, "pass");
    return sp_go_is_memory_pass(pass) ? pass : NULL;
}

static void print_member(FILE *out, const char *lead, const json_t *facts, const char *key) {
    const char *text = sp_json_member(facts, key);
    if (!*text)
        return;
    fputs(lead, out);
    sp_print_plain(out, text);
    if (text[strlen(text) - 1] != '\n')
        fputc('\n', out);
}

void sp_print_go_fault(FILE *out, const json_t *facts) {
    print_member(out, "  ", facts, "summary");
    if (json_object_get(facts, "values"))
        sp_print_go_values(out, json_object_get(facts, "values"));
    print_member(out, "  When run, ", facts, "run");
    print_member(out, "  It prints:  ", facts, "output");
    print_member(out, "  and should: ", facts, "right_output");
}

sp_exit sp_gen_go(const sp_options *options) {
    static const char *const for_ir[] = {"size",    "passes",     "with",         "without",
                                         "dialect", "byte-order", "pointer-bits", "llvm-version",
                                         "stats",   "json"};
    for (size_t i = 0; i < SP_COUNT_OF(for_ir); i++)
        if (sp_option_text(options, for_ir[i]))
            return sp_refuse("--%s does not apply to --emit go", for_ir[i]);
    uint64_t seed = 0, count = 1;
    sp_error error;
    if (!sp_option_number(options, "seed", 0, UINT64_MAX, &seed, &error) ||
        !sp_option_number(options, "count", 1, MOST_FUNCTIONS, &count, &error))
        return sp_complain(&error);
    sp_arena arena = {0};
    const char **bodies = SP_NEW_ARRAY(&arena, const char *, count);
    for (uint64_t i = 0; i < count; i++)
        bodies[i] = sp_go_generate(&arena, seed, i);
    char *text =
        sp_go_program_text(&(sp_go_program){bodies, (uint32_t)count, 0, INPUTS_A_FUNCTION});
    fputs(text, stdout);
    free(text);
    sp_arena_free(&arena);
    return SP_EXIT_OK;
}

static bool refused(sp_error *error, const char *path, const char *errors) {
    size_t length = strlen(errors);
    length -= length && errors[length - 1] == '\n';
    return sp_fail(error, path, 0, "Go refuses it, as " SP_GO_FILE ":\n%.*s",
                   (int)(length < 900 ? length : 900), errors);
}

static void report_end(sp_report *report, json_t *facts) {
    json_t *record = sp_record_new("", sp_json_member(facts, "pass"), NULL);
    json_object_update(record, facts);
    sp_record_set(record, "reason", sp_json_member(facts, "summary"));
    sp_report_add(report, record);
    json_decref(record);
}

static void check_source(sp_report *report, sp_go_lab *lab, const char *path, const char *source) {
    sp_arena arena = {0};
    sp_go_compilation made = sp_go_compile(&arena, &lab->bench, source);
    for (uint32_t i = 0; i < made.pairs.count; i++)
        if (!strcmp(basename(made.pairs.at[i].head.position.file), SP_GO_FILE))
            made.pairs.at[i].shown_as = path;
    json_t *facts = sp_go_judge_end(&made);
    sp_error error;
    if (facts)
        report_end(report, facts);
    else if (made.status == SP_GO_COMPILED)
        sp_check_go_pairs(report, &made.pairs);
    else if (!refused(&error, path, made.errors))
        sp_report_error(report, &error);
    json_decref(facts);
    sp_arena_free(&arena);
}

sp_exit sp_check_go(const sp_options *options) {
    const char *path = options->operands.at[0];
    sp_error error;
    sp_go_lab lab = {0};
    sp_report report;
    sp_exit status = SP_EXIT_USAGE;
    char *source = sp_load_text(path, &error);
    if (!source || !sp_open_go_lab(options, sp_option_text(options, "passes"), &lab, &error) ||
        !sp_go_bench_provide_for(&lab.bench, source, &error)) {
        sp_complain(&error);
    } else if (sp_report_open(&report, options, stdout)) {
        sp_go_source whole = {.text = source};
        report.go = &whole;
        report.shown = SP_SHOW_UNPROVED;
        check_source(&report, &lab, path, source);
        status = sp_report_close(&report);
    }
    sp_go_lab_close(&lab);
    free(source);
    return status;
}

static sp_exit print_reduced(const sp_options *options, sp_finding *finding) {
    const char *path = sp_option_text(options, "output"), *text = finding->texts[SP_FILE_BEFORE];
    bool to_file = path && strcmp(path, "-") != 0;
    sp_error error;
    if ((to_file || !options->json) && !sp_write_file(to_file ? path : "-", text, &error))
        return sp_complain(&error);
    if (options->json) {
        sp_record_set(finding->facts, "text", to_file ? NULL : text);
        sp_record_set(finding->facts, "file", to_file ? path : SP_GO_FILE);
        sp_print_json(stdout, finding->facts);
        return SP_EXIT_OK;
    }
    FILE *out = to_file ? stdout : stderr;
    fprintf(out, "%s in %s, reduced to %d lines: ", sp_json_member(finding->facts, "kind"),
            sp_json_member(finding->facts, "pass"),
            (int)json_integer_value(json_object_get(finding->facts, "instructions")));
    print_member(out, "", finding->facts, "cause");
    sp_print_go_fault(out, finding->facts);
    return SP_EXIT_OK;
}

// `stored` has no facts where it is only a file's text.
static sp_exit reduce_source(const sp_options *options, sp_go_lab *lab, const sp_finding *stored,
                             double seconds) {
    sp_arena arena = {0};
    sp_error error;
    sp_finding finding = {0};
    const char *source = stored->texts[SP_FILE_BEFORE];
    lab->never_runs = stored->facts && !sp_is_trusted(SP_RUNNABLE_SOURCE, &source, 1);
    json_t *like = json_pack("{sO*}", "harm", json_object_get(stored->facts, "harm"));
    sp_go_judgement first = options->function
                                ? sp_go_judge_file(&arena, lab, source, like, options->function)
                                : sp_go_judge_stored(&arena, lab, stored, like);
    json_decref(like);
    sp_exit status = first.verdict == SP_PROVED ? SP_EXIT_USAGE : SP_EXIT_UNDECIDED;
    if (first.errors && !refused(&error, options->operands.at[0], first.errors))
        status = sp_complain(&error);
    else if (!first.facts)
        sp_refuse("nothing to reduce: %s", first.verdict == SP_PROVED
                                               ? "the compiler's memory passes are proved right"
                                               : "no fault was found");
    else if (sp_go_reduce_file(lab, source, first.facts, sp_now() + seconds, &finding))
        status = print_reduced(options, &finding);
    else
        sp_refuse("the fault did not happen again");
    sp_finding_free(&finding);
    json_decref(first.facts);
    sp_arena_free(&arena);
    return status;
}

sp_exit sp_reduce_go(const sp_options *options) {
    const char *path = options->operands.at[0], *emit = sp_option_text(options, "emit");
    if (emit && strcmp(emit, "input") != 0)
        return sp_refuse("target go has only --emit input");
    sp_error error;
    sp_go_lab lab = {0};
    double seconds = REDUCE_SECONDS;
    sp_finding stored = {0};
    if (!sp_disk_is_folder(path))
        stored.texts[SP_FILE_BEFORE] = sp_load_text(path, &error);
    else if (sp_finding_read(path, &stored, &error))
        sp_finding_learn_harm(&stored);
    const char *source = stored.texts[SP_FILE_BEFORE];
    bool ready = source && sp_option_seconds(options, "time", &seconds, &error) &&
                 sp_open_go_lab(options, passes_of(stored.facts), &lab, &error) &&
                 sp_go_bench_provide_for(&lab.bench, source, &error);
    sp_exit status = ready ? reduce_source(options, &lab, &stored, seconds) : sp_complain(&error);
    sp_go_lab_close(&lab);
    sp_finding_free(&stored);
    return status;
}

bool sp_recheck_go(const sp_options *options, const char *folder, const sp_finding *finding,
                   bool in_full, sp_rechecks *counts, sp_error *error) {
    const char *source = finding->texts[SP_FILE_BEFORE];
    if (options->target.text && !sp_target_is_go(options))
        return sp_fail(error, folder, 0, "it is in Go, which only target `go` reads");
    sp_arena arena = {0};
    sp_go_lab lab;
    bool ran = sp_open_go_lab(options, passes_of(finding->facts), &lab, error);
    const char *arch = sp_json_member(finding->facts, "arch");
    if (ran && *arch && strcmp(arch, lab.bench.go.arch) != 0)
        ran = sp_fail(error, folder, 0, "it was found for another machine: set GOARCH=%s", arch);
    ran = ran && sp_go_bench_provide_for(&lab.bench, source, error);
    if (ran) {
        sp_go_judgement now = sp_go_judge_stored(&arena, &lab, finding, NULL);
        ran = !now.errors ||
              refused(error, sp_finding_path(&arena, folder, finding->facts, SP_FILE_BEFORE),
                      now.errors);
        sp_rechecked line = {now.verdict, true, false, now.facts,
                             sp_json_member(now.facts, "summary")};
        if (ran)
            sp_report_rechecked(options, finding->facts, &line, counts);
        if (ran && in_full && now.facts)
            sp_print_go_fault(stdout, now.facts);
        json_decref(now.facts);
    }
    sp_go_lab_close(&lab);
    sp_arena_free(&arena);
    return ran;
}
